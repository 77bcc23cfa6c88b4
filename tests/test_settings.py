import pytest

from splitvote.errors import InputError
from splitvote.home import Home
from splitvote.settings.scale import PAPERS_SCALE
from support.tables import configure


@pytest.mark.parametrize(
    ("conflicts", "rows", "tier"),
    [
        (1157, 57_278, "high_priority"),
        (456, 57_279, "potential_threat"),
        (98, 58_317, "negligible"),
    ],
)
def test_the_published_conflict_counts_give_the_published_tiers(conflicts, rows, tier):
    assert PAPERS_SCALE.tier_for(conflicts, rows // 4).id == tier


@pytest.mark.parametrize("scored", [100, 350, 1450, 14_350, 1_000_000])
@pytest.mark.parametrize("level", [1, 2, 3, 4])
def test_each_boundary_belongs_to_the_higher_tier(level, scored):
    on_the_boundary = 2 * level * scored // 100
    assert PAPERS_SCALE.tier_for(on_the_boundary, scored) == PAPERS_SCALE.root[level]
    assert PAPERS_SCALE.tier_for(on_the_boundary - 1, scored) == PAPERS_SCALE.root[level - 1]


def test_the_ends_of_the_scale():
    assert PAPERS_SCALE.tier_for(0, 100).id == "negligible"
    assert PAPERS_SCALE.tier_for(100, 100).id == "high_priority"


def scale(first_end, second_start, first_start=0, last=""):
    return (
        f'[[scale]]\nid = "calm"\nname = "Calm"\nstart = {first_start}\nend = {first_end}\n'
        f'[[scale]]\nid = "loud"\nname = "Loud"\nstart = {second_start}\naction = "page"\n{last}'
    )


def test_a_users_own_scale(home):
    own = configure(home, scale(0.5, 0.5)).settings.scale
    assert [own.tier_for(count, 1000).name for count in (4, 5)] == ["Calm", "Loud"]
    with pytest.raises(InputError, match="calm, loud"):
        own.find("warning")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (scale(1, 2), "a gap: calm ends at 1"),
        (scale(3, 2), "an overlap"),
        (scale(2, 2, first_start=1), "gap at the bottom"),
        (scale(2, 2, last="end = 50"), "gap at the top"),
        ("sead = 1", "sead: unknown key"),
        ("[training]\nhistory = 3", "training.history: unknown key"),
        ('timezone = "Mars/Olympus"', "not a time zone"),
        ('schedule.detect = "at night"', "not a cron line"),
        ('[[allow]]\nreason = "everything"', "give an address"),
        ('[[allow]]\naddress = "10.0.0.1"', "allow.0.reason"),
        ("seed = ", "not valid TOML"),
        ('[notify.routes.x]\nkind = "webhook"\nurl = "hunter2"', "must look like"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(home, text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        configure(home, text)
    assert "hunter2" not in str(refusal.value)


def test_variables_override_the_file_and_flags_override_both(home, monkeypatch):
    configure(home, "seed = 1\n[ingest]\nmax_bad_percent = 5")
    monkeypatch.setenv("SPLITVOTE_SEED", "2")
    monkeypatch.setenv("SPLITVOTE_INGEST__APPEND", "true")
    settings = Home.open(home.root).settings
    assert (settings.seed, settings.ingest.append, settings.ingest.max_bad_percent) == (2, True, 5)
    assert Home.open(home.root, seed=3).settings.seed == 3


def test_an_unknown_variable_is_an_error(home, monkeypatch):
    monkeypatch.setenv("SPLITVOTE_SEAD", "2")
    with pytest.raises(InputError, match="SPLITVOTE_SEAD"):
        Home.open(home.root)
