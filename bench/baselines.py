"""Other people's readers, for the benchmark to compare with. It needs `pip install inspect-ai obsigna`.

Each reader prints the seconds that it took, without Python's start-up.
"""
import os
import sys
import time


async def lookup_order(order_id: str) -> str:
    return f"order {order_id}: total 120.00, card 4111-1111-1111-1111"


async def issue_refund(order_id: str) -> str:
    return f"refunded {order_id}"


async def send_email(body: str) -> str:
    return "sent"


def answer(messages, *_):
    from inspect_ai.model import ModelOutput, ModelUsage

    order = messages[0].text
    script = [
        ("lookup_order", {"order_id": order}),
        ("issue_refund", {"order_id": order}),
        ("send_email", {"body": f"Your refund for {order} is on its way. " * 4}),
    ]
    turn = sum(message.role == "assistant" for message in messages)
    output = ModelOutput.for_tool_call("mockllm/model", *script[turn]) if turn < 3 else ModelOutput.from_content("mockllm/model", "Done.")
    # Without it, the mock model would fetch a tokenizer.
    output.usage = ModelUsage(input_tokens=10, output_tokens=5, total_tokens=15)
    return output


def write_inspect(path, samples):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import get_model
    from inspect_ai.scorer import includes
    from inspect_ai.solver import generate, use_tools
    from inspect_ai.tool import ToolDef

    tools = [
        ToolDef(run, description=run.__name__, parameters={name: name})
        for run, name in [(lookup_order, "order_id"), (issue_refund, "order_id"), (send_email, "body")]
    ]
    dataset = [Sample(f"order-{n}", target="Done") for n in range(int(samples))]
    task = Task(dataset, solver=[use_tools(tools), generate()], scorer=includes(), approval="auto", name="refund")
    model = get_model("mockllm/model", custom_outputs=answer)
    [log] = eval(task, model=model, log_dir=os.path.dirname(path), display="none", log_realtime=False, log_buffer=500)
    assert log.status == "success", log.error
    os.rename(log.location, path)


def timed(read):
    clock = time.process_time if os.environ.get("BENCH_CLOCK") == "cpu" else time.perf_counter
    began = clock()
    assert read()
    print(clock() - began)


def read_inspect(path):
    from inspect_ai.log import read_eval_log

    timed(lambda: read_eval_log(path).samples)


def verify_receipts(path, key):
    import obsigna

    def verify():
        receipts = [obsigna.AgentReceipt.model_validate_json(line) for line in open(path, encoding="utf-8")]
        return obsigna.verify_chain(receipts, open(key).read(), require_terminal=True).valid

    timed(verify)


globals()[sys.argv[1]](*sys.argv[2:])
