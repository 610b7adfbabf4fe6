"""Requests made up from the OpenAPI document get no 500, and the answers that it describes."""

import os
import subprocess
import sys

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)
# These would lock the other tests out, change their domains, or only wait.
LEFT_OUT = "^(delete_domain|create_key|set_template|wait)$"
# For a deeper search, set these to a larger number and to another seed.
EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "10")
SEED = os.environ.get("FUZZ_SEED", "1")


def test_no_request_breaks_the_api(url, story, tmp_path):
    # Without a domain that holds something, nearly every request would stop at 404.
    (tmp_path / "schemathesis.toml").write_text(
        f'[parameters]\n"path.domain" = "{story.domain}"\n"query.wait" = 0\n'
    )
    result = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json"),
            *("--checks", ",".join(CHECKS), "--phases", "examples,fuzzing"),
            *("--max-examples", EXAMPLES, "--seed", SEED, "--suppress-health-check", "all"),
            *("--exclude-operation-id-regex", LEFT_OUT, "--request-timeout", "60"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "generated" in result.stdout
