"""Where things are in the MLflow UI."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Routes:
    """The routes of one experiment and one registered model."""

    experiment_id: str
    model_name: str

    @property
    def runs(self) -> str:
        return f"/experiments/{self.experiment_id}/runs"

    def run(self, run_id: str) -> str:
        return f"{self.runs}/{run_id}"

    def version(self, number: int) -> str:
        return f"/models/{self.model_name}/versions/{number}"
