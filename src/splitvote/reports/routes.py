"""Where things are in the MLflow UI."""

from dataclasses import dataclass

#: The pages among a run's artifacts.
REPORT, FRONT_PAGE, LATEST_REPORT = "report.html", "front-page.html", "latest-report.html"


@dataclass(frozen=True)
class Routes:
    """The routes of one experiment and one registered model."""

    experiment_id: str
    model_name: str

    def run(self, run_id: str) -> str:
        return f"/experiments/{self.experiment_id}/runs/{run_id}"

    def file(self, run_id: str, name: str = REPORT) -> str:
        return f"{self.run(run_id)}/artifacts/{name}"

    def version(self, number: int) -> str:
        return f"/models/{self.model_name}/versions/{number}"
