#!/bin/sh
# One of the shared services: `service.sh run NAME` becomes it, and `service.sh check NAME`
# succeeds once it is ready. stack.py and compose.yaml both call this, so they cannot drift apart.
#
# DATA is the service's own folder, and LISTEN the address that it listens on. Secrets come in
# variables and never in arguments, which every user of the machine can read.
set -eu

: "${POSTGRES_HOST:=127.0.0.1}" "${POSTGRES_PORT:=5432}"
: "${S3_HOST:=127.0.0.1}" "${S3_PORT:=8333}"
: "${DASK_HOST:=127.0.0.1}" "${DASK_PORT:=8786}"
: "${PREFECT_PORT:=4200}" "${MLFLOW_PORT:=5000}"
# SeaweedFS's parts talk to each other on seven more ports, from this one up.
: "${WEED_PORT:=9333}"

export DO_NOT_TRACK=1 MLFLOW_DISABLE_TELEMETRY=true PREFECT_SERVER_ANALYTICS_ENABLED=false
export AWS_EC2_METADATA_DISABLED=true AWS_DEFAULT_REGION=us-east-1

database="splitvote@$POSTGRES_HOST:$POSTGRES_PORT"

run_postgres() {
    if [ ! -d cluster ]; then
        # Made aside, so that an interrupted first start leaves nothing half made. The superuser
        # gets no password, and so cannot log in.
        rm -rf draft
        initdb --pgdata draft --username postgres --auth scram-sha-256 --encoding UTF8 --no-locale \
            --pwfile /dev/stdin <<SECRET
$PGPASSWORD
SECRET
        postgres --single -D draft -c exit_on_error=on -c log_min_error_statement=panic postgres \
            >/dev/null <<SQL
ALTER ROLE postgres PASSWORD NULL
CREATE ROLE splitvote LOGIN PASSWORD '$(printf %s "$PGPASSWORD" | sed "s/'/''/g")'
CREATE DATABASE prefect OWNER splitvote
CREATE DATABASE mlflow OWNER splitvote
SQL
        echo "host prefect,mlflow splitvote all scram-sha-256" >draft/pg_hba.conf
        mv draft cluster
    fi
    exec postgres -D cluster -h "$LISTEN" -p "$POSTGRES_PORT" -k ""
}

run_s3() {
    # The keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY become the store's only login. The
    # inner parts stay on loopback, and their HTTP ports take signed requests only. A stop
    # waits for their idle connections to time out.
    : "${AWS_ACCESS_KEY_ID:?}" "${AWS_SECRET_ACCESS_KEY:?}"
    for part in SIGNING SIGNING_READ FILER_SIGNING FILER_SIGNING_READ; do
        export "WEED_JWT_${part}_KEY=$AWS_SECRET_ACCESS_KEY"
    done
    exec weed -logtostderr server -dir . -ip 127.0.0.1 -ip.bind 127.0.0.1 -idleTimeout 10 \
        -master.telemetry=false -master.volumeSizeLimitMB 1024 \
        -master.port "$WEED_PORT" -master.port.grpc $((WEED_PORT + 1)) \
        -volume.port $((WEED_PORT + 2)) -volume.port.grpc $((WEED_PORT + 3)) \
        -volume.max 1000 -volume.minFreeSpace 100MiB -volume.preStopSeconds 0 \
        -filer -filer.port $((WEED_PORT + 4)) -filer.port.grpc $((WEED_PORT + 5)) \
        -filer.localSocket filer.sock \
        -s3 -s3.ip.bind "$LISTEN" -s3.port "$S3_PORT" -s3.port.grpc $((WEED_PORT + 6)) \
        -s3.localSocket s3.sock -s3.port.iceberg 0 -s3.iam=false
}

run_prefect() {
    export PREFECT_HOME="$PWD" PREFECT_UI_API_URL=/api
    export PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT=false
    export PREFECT_SERVER_API_AUTH_STRING="${PREFECT_API_AUTH_STRING:?}"
    export PREFECT_SERVER_DATABASE_CONNECTION_URL="postgresql+asyncpg://$database/prefect"
    exec python -m uvicorn --factory prefect.server.api.server:create_app \
        --host "$LISTEN" --port "$PREFECT_PORT" --log-level warning
}

run_mlflow() {
    export AWS_ENDPOINT_URL="http://$S3_HOST:$S3_PORT"
    python - <<'PYTHON'
import boto3

s3 = boto3.client("s3")
if not any(bucket["Name"] == "splitvote" for bucket in s3.list_buckets()["Buckets"]):
    s3.create_bucket(Bucket="splitvote")
PYTHON
    # Without the cache, each of a night's hundreds of calls pays for hashing the password.
    cat >logins.ini <<INI
[mlflow]
default_permission = READ
database_uri = postgresql+psycopg://$database/mlflow
auth_cache_ttl_seconds = 60
INI
    export MLFLOW_AUTH_CONFIG_PATH="$PWD/logins.ini"
    export MLFLOW_AUTH_ADMIN_USERNAME="${MLFLOW_TRACKING_USERNAME:?}"
    export MLFLOW_AUTH_ADMIN_PASSWORD="${MLFLOW_TRACKING_PASSWORD:?}"
    # The job runner is for generative models, and costs nine processes and 2 GB.
    export MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false
    # Nor is there a use for its gateway, or for the list of models that it would download.
    export MLFLOW_ENABLE_AI_GATEWAY=false MLFLOW_MODEL_CATALOG_URI=
    exec python -m mlflow server --app-name basic-auth --workers 1 \
        --host "$LISTEN" --port "$MLFLOW_PORT" \
        --backend-store-uri "postgresql+psycopg://$database/mlflow" \
        --artifacts-destination s3://splitvote/artifacts
}

# Dask serves a few HTTP pages even without its dashboard, by default to the whole network.
run_scheduler() {
    exec python -m distributed.cli.dask_scheduler --host "$LISTEN" --port "$DASK_PORT" \
        --no-dashboard --dashboard-address 127.0.0.1:0
}

# No memory limit: Dask would pause a worker to spill data, and a fit holds none that it can spill.
run_worker() {
    export PREFECT_HOME="$PWD"
    exec python -m distributed.cli.dask_worker "tcp://$DASK_HOST:$DASK_PORT" \
        --host "$LISTEN" --nthreads 1 --no-nanny --memory-limit 0 --local-directory . \
        --no-dashboard --dashboard-address 127.0.0.1:0 --preload splitvote.tasks.training \
        --name "$(hostname)-$(basename "$PWD")-$$"
}

answers() {
    python -c 'import http.client, sys
server = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=5)
server.request("GET", sys.argv[2])
sys.exit(server.getresponse().status != 200)' "$@" 2>/dev/null
}

check_postgres() { pg_isready -q -h 127.0.0.1 -p "$POSTGRES_PORT" -U splitvote -d prefect; }
# SeaweedFS's image has no Python.
check_s3() { wget -q -T 5 -O /dev/null "http://127.0.0.1:$S3_PORT/healthz"; }
check_prefect() { answers "$PREFECT_PORT" /api/health; }
check_mlflow() { answers "$MLFLOW_PORT" /health; }
check_scheduler() {
    python -c 'import socket, sys; socket.create_connection(sys.argv[1:], 5)' \
        "$DASK_HOST" "$DASK_PORT" 2>/dev/null
}
check_worker() {
    python -c 'import sys, distributed
with distributed.Client(sys.argv[1], timeout=5) as client:
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
sys.exit(not any(each["name"].startswith(sys.argv[2]) for each in workers))' \
        "tcp://$DASK_HOST:$DASK_PORT" "$(hostname)-$(basename "$PWD")-" 2>/dev/null
}

cd "$DATA"
"$1_$2"
