"""Nightly network anomaly alerts from the disagreement of two unlike classifiers."""

import os

# Prefect, MLflow and Great Expectations report home unless told not to, and some read these
# when they are imported. So this comes before everything else, whatever the way in.
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
}
os.environ.update(NO_TELEMETRY)
# S3 clients that find no keys would ask a cloud's metadata address for some.
os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
