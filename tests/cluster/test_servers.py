import json
import socket

import pytest
import tensorflow.compat.v1 as tf

from legacy_train.cluster import servers
from legacy_train.cluster.tf_config import Task
from legacy_train.tools.launch.local import free_ports
from tests import toy


def test_a_port_that_is_taken_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(servers, "_GREETING_SECS", 0.01)
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        cluster = {"chief": [f"127.0.0.1:{port}"], "ps": [f"127.0.0.1:{port}"]}
        monkeypatch.setenv("TF_CONFIG", json.dumps({"cluster": cluster, "task": {"type": "chief", "index": 0}}))
        with pytest.raises(OSError, match=f"port {port} .* is in use"):
            toy.model(tmp_path).train(toy.one_epoch)
    assert not list(tmp_path.iterdir())


def test_a_server_that_the_script_started_is_used():
    task = Task({"chief": [f"127.0.0.1:{free_ports(1)[0]}"]}, "chief")
    tf.train.Server(tf.train.ClusterSpec(task.cluster), "chief", 0)
    servers.ensure_started(task, tf.ConfigProto(), None)
    assert servers.is_listening(task.address) and task.address not in servers._started
