"""The same job as a Kubeflow TFJob, whose operator sets each pod's TF_CONFIG."""

import json
import uuid
from typing import Any

from legacy_train.tools.launch.plan import Plan

_REPLICA_TYPES = {"chief": "Chief", "worker": "Worker", "ps": "PS", "evaluator": "Evaluator"}
_GRACE_SECS = 60


def _literal(text: str) -> str:
    """Kubernetes expands `$(NAME)` in arguments, and reads `$$` as `$`."""
    return text.replace("$", "$$")


def manifest(plan: Plan, name: str, image: str, claim: tuple[str, str] | None) -> str:
    """The TFJob in JSON, which is also YAML and which keeps every argument a string."""
    variables = {**plan.settings, "LEGACY_TRAIN_JOB_ID": uuid.uuid4().hex}
    container: dict[str, Any] = {
        "name": "tensorflow",
        "image": image,
        "command": ["legacy-train"],
        "args": [_literal(word) for word in plan.command],
        "env": [{"name": key, "value": value} for key, value in variables.items()],
    }
    pod: dict[str, Any] = {"containers": [container], "terminationGracePeriodSeconds": _GRACE_SECS}
    if claim:
        container["volumeMounts"] = [{"name": "shared", "mountPath": claim[1]}]
        pod["volumes"] = [{"name": "shared", "persistentVolumeClaim": {"claimName": claim[0]}}]
    policy = "OnFailure" if plan.max_restarts else "Never"
    replicas = {
        _REPLICA_TYPES[kind]: {"replicas": count, "restartPolicy": policy, "template": {"spec": pod}}
        for kind, count in plan.counts.items()
    }
    # The job counts as done when the chief is. Cleaning up then would kill the evaluator in its last evaluation.
    run_policy = {"cleanPodPolicy": "None", "backoffLimit": plan.max_restarts * len(plan.roles)}
    job = {
        "apiVersion": "kubeflow.org/v1",
        "kind": "TFJob",
        "metadata": {"name": name},
        "spec": {"runPolicy": run_policy, "tfReplicaSpecs": replicas},
    }
    return json.dumps(job, indent=2, ensure_ascii=False) + "\n"
