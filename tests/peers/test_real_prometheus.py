"""Debian's Prometheus scrapes the server on loopback, with the rules and dashboard of deploy/."""

import json
import re
import subprocess
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from pytest import approx

from machines import H100, L40S, amd, host, mig_card, rapl
from rig import PROJECT, free_port, wait_for
from server import Server

pytestmark = pytest.mark.peers
RULES = PROJECT / "deploy/prometheus-alerts.yml"
ODD_NAME = "</script><img src=x> \"'\\"
TOKEN = "0123456789abcdef"


@pytest.fixture
def machine(rig):
    host(rig)
    amd(rig)
    rapl(rig, "intel-rapl:0", "package-0")
    troubled = {**L40S, "name": ODD_NAME, "throttle": 0x20, "field.3": 0, "field.4": 0}
    rig.nvidia(troubled, mig_card("a"), {**H100, "fail.nvmlDeviceGetHandleByIndex_v2": 15})


@pytest.fixture
def query(rig, machine):
    port = free_port()

    def ask(expression):
        address = f"http://127.0.0.1:{port}/api/v1/query?{urlencode({'query': expression})}"
        try:
            with build_opener(ProxyHandler({})).open(address) as answer:
                return json.load(answer)["data"]["result"]
        except URLError as error:
            if getattr(error, "code", 503) != 503:
                raise
            return []

    (rig.folder / "token").write_text(TOKEN)
    with Server(
        rig, "--interval", "50ms", "--names", "gpuwatt,dcgm", "--token-file", "token"
    ) as server:
        job = {
            "job_name": "gpuwatt",
            "authorization": {"credentials": TOKEN},
            "static_configs": [{"targets": [f"127.0.0.1:{server.port}"]}],
        }
        config = {
            "global": {"scrape_interval": "200ms", "evaluation_interval": "200ms"},
            "rule_files": [str(RULES)],
            "scrape_configs": [job],
        }
        (rig.folder / "config.yml").write_text(json.dumps(config))
        flags = [
            "--config.file=config.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address=127.0.0.1:{port}",
        ]
        with subprocess.Popen(
            ["prometheus", *flags], cwd=rig.folder, stderr=subprocess.DEVNULL
        ) as prometheus:
            try:
                wait_for(lambda: ask("count_over_time(gpuwatt_energy_joules_total[1m]) > 25"), 60)
                yield ask
            finally:
                prometheus.terminate()


def test_promtool_finds_no_fault(rig, machine):
    with Server(rig, "--interval", "50ms") as server:
        wait_for(lambda: server.values("gpuwatt_energy_joules_total"))
        subprocess.run(
            ["promtool", "check", "metrics"], input=server.get("metrics"), text=True, check=True
        )
    subprocess.run(["promtool", "check", "rules", RULES], check=True)


def test_prometheus_scrapes_it_and_answers_every_query_of_the_dashboard_and_rules(query):
    [watts] = query('rate(gpuwatt_energy_joules_total{device="gpu0"}[4s])')
    assert float(watts["value"][1]) == approx(183, rel=0.2)
    assert query('gpuwatt_device_info{device="gpu0"}')[0]["metric"]["name"] == ODD_NAME
    assert query('DCGM_FI_DEV_GPU_UTIL{gpu="0"}')[0]["value"][1] == "87"

    panels = json.loads((PROJECT / "deploy/grafana-dashboard.json").read_text())["panels"]
    for expression in [target["expr"] for panel in panels for target in panel["targets"]]:
        assert query(re.sub(r"\$__\w+", "1m", expression).replace("$instance", ".*")), expression
    for name in set(re.findall(r"gpuwatt_\w+", RULES.read_text())):
        assert query(name), name
    alerts = {
        (each["metric"]["alertname"], each["metric"].get("device")) for each in query("ALERTS")
    }
    assert alerts == {("GpuLost", "gpu2"), ("GpuHeldBackByHeatOrSupply", "gpu0")}
