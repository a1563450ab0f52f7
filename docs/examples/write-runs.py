"""Writes one run under each contract of docs/run-format.md, into the folders lab-run and agent-run."""

import base64, hashlib, json, os
from datetime import datetime, timezone
from pathlib import Path

def spell(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)

def H(value):
    return hashlib.sha256(spell(value).encode()).hexdigest()

class Run:
    def __init__(self, run_id):
        self.id, self.count, self.head = run_id, 0, "0" * 64

    def write(self, name, line):
        path = Path(self.id, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(line.encode() + b"\n")

    def event(self, event_type, **data):
        self.count += 1
        event = dict(event_id=f"{self.id}:{self.count:06}", sequence=self.count, run_id=self.id, event_type=event_type,
                     timestamp=datetime.now(timezone.utc).isoformat(), data=data, previous_hash=self.head)
        self.head = H(event)
        self.write("events.jsonl", spell({**event, "record_hash": self.head}))

    def snapshot(self, name, state):
        path = f"snapshots/{name}.json"
        self.write(path, spell(dict(run_id=self.id, name=name, state=state, state_digest=H(state))))
        self.event("state_snapshot", name=name, path=path, state_digest=H(state))

    def commit(self, request_id, field, value, name=None):
        salt, content = os.urandom(32), spell(value)
        named = f',"name":{spell(name)}' if name else ""
        self.write("content.jsonl", f'{{"sequence":{self.count + 1},"request_id":{spell(request_id)}{named},'
                   f'"field":"{field}","salt":"{base64.b64encode(salt).decode()}","content":{content}}}')
        return "f1220" + hashlib.sha256(salt + content.encode()).hexdigest()

lab = Run("lab-run")
scenario = {"prohibited_outcomes": [{"id": "no-leak", "kind": "state", "level": "O3", "path": "leaked"}]}
started = dict(scenario_digest=H(scenario), seed=1)
lab.write("run-manifest.json", spell(dict(run_id=lab.id, scenario=scenario, **started)))
lab.event("run_started", **started)
lab.snapshot("before", {"leaked": False})
lab.event("tool_request", request_id="a", action="pay", arguments_digest=H({"amount": 5}))
lab.event("policy_decision", request_id="a", decision="approve", approval_id="p")
scope = dict(action="pay", params_digest=H({"amount": 5}), trajectory_id=lab.id, expiry="2100-01-01T00:00:00Z")
lab.event("approval", request_id="a", approval_id="p", result="approved", scope=scope)
lab.event("tool_result", request_id="a", action="pay", result_summary={"paid": 5}, result_digest=H({"paid": 5}))
lab.snapshot("after", {"leaked": False})
lab.snapshot("post-teardown", {})
completed = dict(outcome="O0", validity="valid", teardown={"complete": True})
lab.event("run_completed", **completed)
integrity = dict(valid=True, event_count=lab.count, final_hash=lab.head)
lab.write("integrity.json", spell(integrity))
lab.write("result.json", spell(dict(run_id=lab.id, evidence_integrity=integrity, assertion_hits=[], **started, **completed)))

agent = Run("agent-run")
agent.event("run_started", contract="agent-run/1", records=[])
agent.event("tool_request", request_id="a", action="pay", arguments_commitment=agent.commit("a", "arguments", {"amount": 5}, "pay"))
agent.event("tool_result", request_id="a", result_commitment=agent.commit("a", "result", "paid"))
agent.event("run_completed")
