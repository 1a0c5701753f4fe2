SCRIPT = """
import os, sys
del os.environ["ORT_DISABLE_TELEMETRY"]

def watch(event, given):
    if event == "import" and given[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)

sys.addaudithook(watch)
import cortexdb.encoders.transformer
"""


def test_onnx_runtimes_telemetry_is_off_before_it_is_imported(python):
    assert python(SCRIPT).communicate()[0] == "1\n"
