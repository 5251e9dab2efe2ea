"""`causeline service`: a systemd unit that keeps `causeline serve` up across reboots."""

import os
import re
import sys
from pathlib import Path

_CARRIED = re.compile(
    r"CAUSELINE_|PREFECT_API_|MLFLOW_TRACKING_|SSL_CERT_|(?i:(https?|all|no)_proxy$)"
)
_UNIT = """\
[Unit]
Description=causeline: Prefect, MLflow and the nightly schedule
StartLimitIntervalSec=0

[Service]
WorkingDirectory={folder}
{environment}
ExecStart={python} -P -m causeline serve
Restart=always
RestartSec=30
# serve stops its own children, so that their runs are closed first.
KillMode=mixed

[Install]
WantedBy=default.target"""


def service() -> None:
    """Print a systemd user unit that runs `serve` with this shell's folder and settings."""
    from causeline.settings import load_settings

    variables = {name: value for name, value in os.environ.items() if _CARRIED.match(name)}
    variables["CAUSELINE_HOME"] = str(load_settings().home)
    lines = (f"Environment={_quoted(f'{name}={variables[name]}')}" for name in sorted(variables))
    print(
        _UNIT.format(
            folder=str(Path.cwd()).replace("%", "%%"),
            environment="\n".join(lines),
            python=_quoted(sys.executable),
        )
    )


def _quoted(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"}
    return f'"{text.translate(str.maketrans(escapes))}"'
