"""The registered model `splitvote-detector`: its versions, its champion and the pin."""

import json
import tempfile
from functools import cached_property, lru_cache
from pathlib import Path

from mlflow.artifacts import download_artifacts
from mlflow.entities.model_registry import ModelVersion, RegisteredModel
from mlflow.exceptions import MlflowException

from splitvote.detector import Detector
from splitvote.errors import InputError
from splitvote.home import FORMAT, check_format
from splitvote.promotion import Version, champion
from splitvote.results import Training
from splitvote.tracking import loader
from splitvote.tracking.models import log_detector
from splitvote.tracking.store import HOME_TAG, Store

MODEL_NAME = "splitvote-detector"
CHAMPION = "champion"

_TRAINING = "training.json"
_TEXT_TAGS = ("day", "trained_to", "fingerprint")
_JSON_TAGS = ("trained_rows", "promoted", "reasons", "own_history", "withdrawn")


class Registry:
    """A home's versions. Others' on a shared server are never seen."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._client = store.client
        self._pin_tag = f"splitvote.pin.{store.home.id}"

    def versions(self) -> list[Version]:
        """Every version, oldest first."""
        return self._versions

    @cached_property
    def _versions(self) -> list[Version]:
        model = self._model()
        if model is None:
            return []
        query = f"name = '{MODEL_NAME}' and tags.`{HOME_TAG}` = '{self._store.home.id}'"
        pinned = model.tags.get(self._pin_tag)
        found = [_read(each, pinned) for each in self._client.search_model_versions(query)]
        return sorted(found, key=lambda version: version.version)

    def _model(self) -> RegisteredModel | None:
        try:
            return self._client.get_registered_model(MODEL_NAME)
        except MlflowException as error:
            if error.error_code == "RESOURCE_DOES_NOT_EXIST":
                return None
            raise

    def get(self, number: int) -> Version:
        for version in self.versions():
            if version.version == number:
                return version
        raise InputError(f"There is no version {number}. `splitvote models list` shows them all.")

    def load(self, version: Version) -> Detector:
        location = self._client.get_model_version_download_uri(MODEL_NAME, str(version.version))
        return _download(location, self._store.uri)

    def training(self, version: Version) -> Training:
        """The figures of the training that made a version."""
        assert version.run_id is not None
        with tempfile.TemporaryDirectory() as folder:
            file = self._client.download_artifacts(version.run_id, _TRAINING, folder)
            return Training.model_validate_json(Path(file).read_bytes())

    def add(self, run_id: str, detector: Detector, draft: Version, training: Training) -> Version:
        """Register a version. It appears with all its tags, and after its files."""
        self._store.log_json(run_id, _TRAINING, training.model_dump(mode="json"))
        model = log_detector(self._store, run_id, detector)
        if self._model() is None:
            self._client.create_registered_model(
                MODEL_NAME, description="The network, the weighted k-NN and the arbiter, as one."
            )
        values = draft.model_dump(mode="json")
        tags = {
            **{name: values[name] for name in _TEXT_TAGS},
            **{name: json.dumps(values[name]) for name in _JSON_TAGS},
            "gate": "promoted" if draft.promoted else "refused",
            "format": FORMAT,
            HOME_TAG: self._store.home.id,
        }
        created = self._client.create_model_version(
            MODEL_NAME, model.artifact_location, run_id, tags, model_id=model.model_id
        )
        self.settle()
        return self.get(int(created.version))

    def mark(self, version: Version, **flags: bool) -> None:
        """Set `promoted` or `withdrawn`. The gate's own verdict stays on record."""
        for name, value in flags.items():
            number = str(version.version)
            self._client.set_model_version_tag(MODEL_NAME, number, name, json.dumps(value))
        self.settle()

    def pin(self, version: Version | None) -> None:
        if version:
            self._client.set_registered_model_tag(MODEL_NAME, self._pin_tag, version.version)
        elif any(each.pinned for each in self.versions()):
            self._client.delete_registered_model_tag(MODEL_NAME, self._pin_tag)
        self.settle()

    def remove(self, version: Version) -> None:
        self._client.delete_model_version(MODEL_NAME, str(version.version))

    def settle(self) -> None:
        """Bring what follows from the versions up to date: the alias, and the list for `status`."""
        vars(self).pop("_versions", None)
        versions, model = self.versions(), self._model()
        best = champion(versions)
        aliased = int(model.aliases.get(CHAMPION, 0)) if model else 0
        if best and best.version != aliased:
            self._client.set_registered_model_alias(MODEL_NAME, CHAMPION, str(best.version))
        elif not best and any(version.version == aliased for version in versions):
            self._client.delete_registered_model_alias(MODEL_NAME, CHAMPION)
        self._store.home.remember("champion", best and best.model_dump(mode="json"))


def _read(stored: ModelVersion, pinned: str | None) -> Version:
    tags = stored.tags
    check_format(int(tags["format"]), f"Version {stored.version} of {MODEL_NAME}")
    return Version(
        version=int(stored.version),
        run_id=stored.run_id,
        pinned=str(stored.version) == pinned,
        **{name: tags[name] for name in _TEXT_TAGS},
        **{name: json.loads(tags[name]) for name in _JSON_TAGS},
    )


# A night needs the same two: the champion for the gate, and the candidate for scoring.
@lru_cache(maxsize=2)
def _download(location: str, tracking_uri: str) -> Detector:
    with tempfile.TemporaryDirectory() as folder:
        uri = f"{location}/data/{loader.FILE}"
        return loader.read_detector(
            download_artifacts(uri, dst_path=folder, tracking_uri=tracking_uri)
        )
