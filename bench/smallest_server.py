# The least that a Python stdio server can do, so that a benchmark sees only what stands around it.
import json
import sys

RESULTS = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "smallest", "version": "1"},
    },
    "tools/list": {
        "tools": [
            {"name": "get_current_time", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
        ]
    },
    "tools/call": {"content": []},
}


def main():
    for line in sys.stdin:
        message = json.loads(line)
        if "id" in message:
            result = RESULTS.get(message["method"], {})
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
