"""Real JupyterHub on loopback, with the shipped configuration: a class runs an exercise at once."""

import json
import os
import secrets
import signal
import socket
import subprocess
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest
import requests
import websocket

USERS = 20
TOKEN = secrets.token_hex()

# Only what a test can't have is replaced: Unix accounts, passwords and fixed ports.
OVERRIDES = """
load_subconfig({shipped!r})
c.JupyterHub.bind_url = "http://127.0.0.1:{public}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{hub}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy}"
c.JupyterHub.authenticator_class = "null"
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.Spawner.env_keep = ["PATH", "JUPYTER_PATH"]
c.Spawner.args.append("--allow-root")
c.JupyterHub.services = [{{"name": "test", "api_token": {token!r}}}]
c.JupyterHub.load_roles = [
    {{"name": "test", "services": ["test"], "scopes": ["admin:users", "admin:servers", "access:servers"]}}
]
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as s:
        return s.getsockname()[1]


def call(method, url, **options):
    reply = requests.request(method, url, headers={"Authorization": f"token {TOKEN}"}, timeout=300, **options)
    reply.raise_for_status()
    return reply


def wait_for(ready, seconds):
    for _ in range(seconds):
        try:
            if ready():
                return
        except requests.RequestException:
            pass
        time.sleep(1)
    raise TimeoutError


@pytest.fixture
def hub(tmp_path):
    port = free_port()
    shipped = Path(os.environ["COURSE"]) / "class" / "jupyterhub_config.py"
    settings = {"public": port, "hub": free_port(), "proxy": free_port(), "token": TOKEN}
    config = OVERRIDES.format(shipped=str(shipped), homes=f"{tmp_path}/{{username}}", **settings)
    (tmp_path / "jupyterhub_config.py").write_text(config)
    with open(tmp_path / "hub.log", "w") as log:
        process = subprocess.Popen(["jupyterhub"], cwd=tmp_path, stdout=log, stderr=log)
    try:
        wait_for(lambda: call("GET", f"http://127.0.0.1:{port}/hub/api/"), 60)
        yield f"127.0.0.1:{port}", psutil.Process(process.pid)
    finally:
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        process.wait(120)
        for left in psutil.wait_procs(family, timeout=20)[1]:
            left.kill()


def execute(channel, code):
    header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "session": "test", "version": "5.4"}
    content = {"code": code, "silent": False, "stop_on_error": False}
    channel.send(
        json.dumps({"channel": "shell", "header": header, "parent_header": {}, "metadata": {}, "content": content})
    )
    while True:
        message = json.loads(channel.recv())
        if message["msg_type"] == "execute_reply":
            return message["content"]


def study(address, name, together):
    """Logs a student in, and runs an exercise when the whole class is ready."""
    user, server = f"http://{address}/hub/api/users/{name}", f"{address}/user/{name}/api"
    call("POST", user)
    call("POST", f"{user}/server")
    wait_for(lambda: call("GET", user).json()["servers"][""]["ready"], 300)
    notebook = call("GET", f"http://{server}/contents/gpu-course/exercises/2-stream-it.ipynb").json()["content"]
    kernel = call("POST", f"http://{server}/kernels", json={"name": "gpunb"}).json()["id"]
    url = f"ws://{server}/kernels/{kernel}/channels"
    with closing(websocket.create_connection(url, header=[f"Authorization: token {TOKEN}"], timeout=300)) as channel:
        together.wait(300)
        start = time.monotonic()
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                reply = execute(channel, cell["source"])
                assert reply["status"] == "ok", reply
        seconds = time.monotonic() - start
        for code, cap in (("Alloc", "DEVICE"), ("Pinned", "PINNED")):
            reply = execute(channel, f"tooMuch := gpu.{code}[byte](2 << 30)")
            assert reply["ename"] == "GPUError"
            assert f"GPUNB_MAX_{cap}_MEMORY" in reply["evalue"]
    return seconds


def test_a_class_runs_an_exercise_at_once(hub):
    address, process = hub
    together = threading.Barrier(USERS)
    with ThreadPoolExecutor(USERS) as pool:
        seconds = list(pool.map(lambda i: study(address, f"student{i}", together), range(USERS)))

    # Proportional set size: a page that n processes share counts 1/n to each.
    def mib(processes):
        return sum(p.memory_full_info().pss for p in processes) / 2**20

    servers = [p for p in process.children() if "jupyterhub-singleuser" in " ".join(p.cmdline())]
    assert len(servers) == USERS
    kernel = mib(p for server in servers for p in server.children(recursive=True)) / USERS
    server = mib(servers) / USERS
    fixed = mib([process, *(p for p in process.children() if p not in servers)])
    print(f"\n{USERS} users on {os.cpu_count()} cores: the slowest exercise took {max(seconds):.0f} s")
    print(f"each user: {server:.0f} MiB Jupyter server + {kernel:.0f} MiB gpunb; hub and proxy: {fixed:.0f} MiB")
    print(f"100 users would need {(fixed + 100 * (server + kernel)) / 1024:.1f} GiB")
