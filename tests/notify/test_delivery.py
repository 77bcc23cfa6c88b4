import email
import email.policy
import shutil
import subprocess

import httpx
import pytest
from aiosmtpd.controller import Controller

from splitvote.cli.servers import LOOPBACK, answers, free_port
from splitvote.notify import outbox
from splitvote.notify.announcer import Announcer
from splitvote.notify.outbox import Outbox
from splitvote.results import Alert, Outcome, Problem
from support.receivers import eventually
from support.tables import configure, day, files_in

LINK = "http://127.0.0.1:5000/#/front"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(outbox, "_PAUSES_SECONDS", (0,))


def tell(home, tier_id, when=0, today=1, **rules):
    scale = home.settings.scale
    tier = scale.find(tier_id)
    fields = tier.model_dump(include={"name", "colour", "action"})
    alert = Alert(tier=tier.id, level=scale.level(tier), reasons=[], why="<b>Why</b>.", **fields)
    Announcer(home, day(today), **rules).outcome(Outcome(day=day(when), alert=alert))


def send(home):
    Outbox(home).deliver(LINK)


def test_a_message_says_day_tier_why_and_where(home, webhook):
    home = configure(home, webhook.route())
    tell(home, "warning")
    send(home)
    (message,) = webhook.messages
    assert (message["day"], message["tier"], message["link"]) == (str(day(0)), "warning", LINK)
    assert message["title"] == f"splitvote {day(0)}: Warning"
    assert "Why" in message["text"]
    assert message["id"] == f"{day(0)}-alert-warning-{home.id}"


def test_each_route_gets_its_own_actions(home, webhook):
    home = configure(home, webhook.route('["page"]'))
    for when, tier in enumerate(["negligible", "warning", "high_priority"]):
        tell(home, tier, when)
    send(home)
    assert [message["tier"] for message in webhook.messages] == ["high_priority"]
    assert webhook.kinds == [["alert"]]


def test_people_hear_again_only_if_the_alert_rises(home, webhook):
    home = configure(home, webhook.route())
    for tier in ["silent_alarm", "silent_alarm", "warning", "high_priority", "silent_alarm"]:
        tell(home, tier)
        send(home)
    assert [message["tier"] for message in webhook.messages] == ["silent_alarm", "high_priority"]


@pytest.mark.parametrize(
    ("age", "notify", "sent"), [(7, None, 1), (8, None, 0), (8, True, 1), (1, False, 0)]
)
def test_old_days_send_nothing_unless_asked(home, webhook, age, notify, sent):
    home = configure(home, webhook.route())
    tell(home, "high_priority", today=age, notify=notify)
    Announcer(home, day(age), notify).problem(day(0), Problem(kind="incomplete", message="Short."))
    send(home)
    assert len(webhook.messages) == sent


def test_nothing_is_lost_or_sent_twice_when_a_receiver_is_down(home, webhook, caplog):
    dead = f'[notify.routes.dead]\nkind = "webhook"\nurl = "http://u:s3cret@{LOOPBACK}:{free_port()}/t0ken"'
    home = configure(home, webhook.route(path="/t0ken") + dead)
    caplog.set_level("DEBUG")
    tell(home, "warning")
    webhook.stop()
    send(home)
    webhook.status = 503
    webhook.start()
    send(home)
    assert [entry.routes for entry in Outbox(home).waiting()] == [["hook", "dead"]]

    webhook.status = 200
    send(home)
    send(home)
    assert len(webhook.messages) == 1
    assert [entry.routes for entry in Outbox(home).waiting()] == [["dead"]]
    written = caplog.text + str(files_in(home.outbox))
    assert "could not be reached" in written
    assert "s3cret" not in written
    assert "t0ken" not in written


def test_mail_goes_through_apprise_and_text_stays_text(home):
    mails = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(Handler(), hostname=LOOPBACK, port=free_port())
    url = f"mailto://{LOOPBACK}:{server.port}?from=splitvote@example.org&to=team@example.org"
    home = configure(home, f'[notify.routes.mail]\nkind = "apprise"\nurl = "{url}"')
    tell(home, "high_priority")
    send(home)
    assert Outbox(home).waiting()

    server.start()
    try:
        send(home)
    finally:
        server.stop()
    (mail,) = mails
    assert mail["Subject"] == f"splitvote {day(0)}: High priority"
    assert mail.get_content_type() == "text/plain"
    assert "<b>Why</b>" in mail.get_content()
    assert not Outbox(home).waiting()


def test_a_real_alertmanager_gets_the_alert_when_it_is_back(home, tmp_path):
    program = shutil.which("prometheus-alertmanager") or shutil.which("alertmanager")
    if program is None:
        pytest.skip("Prometheus Alertmanager is not installed")
    address = f"{LOOPBACK}:{free_port()}"
    home = configure(home, f'[notify.routes.am]\nkind = "alertmanager"\nurl = "http://{address}"')
    tell(home, "silent_alarm")
    send(home)

    config = tmp_path / "alertmanager.yml"
    config.write_text("route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
    options = [f"--config.file={config}", f"--storage.path={tmp_path}/data"]
    options += [f"--web.listen-address={address}", "--cluster.listen-address="]
    with (
        subprocess.Popen([program, *options], stderr=subprocess.DEVNULL) as server,
        httpx.Client() as client,
    ):
        try:
            eventually(lambda: answers(f"http://{address}/-/ready", client), 60)
            send(home)
            (alert,) = client.get(f"http://{address}/api/v2/alerts").json()
        finally:
            server.terminate()
    assert alert["status"]["state"] == "active"
    assert (alert["labels"]["tier"], alert["labels"]["action"]) == ("silent_alarm", "ticket")
    assert alert["generatorURL"] == LINK


def test_an_alert_follows_its_action_to_a_route_that_replaces_a_dead_one(home, webhook):
    tell(home, "high_priority")  # With no route yet, it is not used up.
    home = configure(home, webhook.route(name="old"))
    tell(home, "high_priority")
    webhook.status = 500
    send(home)
    webhook.status = 200
    send(configure(home, webhook.route(name="new")))
    assert (len(webhook.messages), Outbox(home).waiting()) == (1, [])
