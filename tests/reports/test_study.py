from splitvote.reports.render import as_html
from splitvote.reports.study import study_page
from splitvote.results import Cell, Figures, Rows, Study
from splitvote.settings.scale import PAPERS_SCALE
from support.pages import Parsed


def test_the_page_plots_the_grid_the_published_figures_and_the_feature_sets():
    tree = Cell(scaler="tanh", classifier="tree", accuracy=0.9, mcc=0.61, seconds=1.25)
    study = Study(
        file="logs/<b>10.1.2.3.txt",
        rows=Rows(),
        train_rows=700,
        test_rows=300,
        grid_seconds=2,
        baseline=Figures(accuracy=0.8, mcc=0),
        grid=[tree, Cell(scaler="tanh", classifier="svm", error="No memory.")],
        wide_features=list("abcdefghijkl"),
        wide_grid=[tree],
        ceiling=0.975,
        scored=400,
        conflicts=20,
        conflict_percent=5,
        tier="warning",
    )
    page = study_page(study, PAPERS_SCALE)
    assert [picture.name for picture in page.pictures] == ["grid", "published", "features"]
    text = Parsed(as_html(page)).text
    for expected in ("<b>[address].txt", "(5.00%): Warning", "0.61", "1.25", "failed", "97.50%"):
        assert expected in text
