"""What can be checked of the Kubernetes manifests without a cluster."""

import re
import subprocess

import pytest

from replica import DEPLOY, KNIGHT

BASE = {"Deployment", "Service", "HorizontalPodAutoscaler", "PodDisruptionBudget"}


@pytest.mark.parametrize(
    ("folder", "more_kinds"),
    [
        ("kubernetes", set()),
        ("istio", {"VirtualService", "DestinationRule"}),
        ("linkerd", {"GRPCRoute"}),
    ],
)
def test_manifests_build_and_set_only_real_variables(folder: str, more_kinds: set[str]) -> None:
    built = subprocess.check_output(["kustomize", "build", DEPLOY / folder], text=True)
    assert set(re.findall(r"^kind: (\w+)", built, re.MULTILINE)) == BASE | more_kinds

    def variables(text: str) -> set[str]:
        return set(re.findall(r"KNIGHT_\w+", text))

    used = variables(built + (DEPLOY / "Dockerfile").read_text())
    assert (
        set() < used <= variables(subprocess.check_output([KNIGHT, "serve", "--help"], text=True))
    )
