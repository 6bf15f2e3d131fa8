import shutil

from huggingface_hub import hf_hub_download
from transformers import T5Config, T5ForConditionalGeneration, set_seed

T5_SMALL = "google-t5/t5-small"


def tiny_t5(folder):
    """Untrained, and gated like T5 1.1, where t5-small has the original feed-forward layers."""
    set_seed(0)
    sizes = {"d_model": 32, "d_ff": 64, "d_kv": 16, "num_heads": 4, "num_layers": 2}
    config = T5Config(
        **sizes, feed_forward_proj="gated-gelu", dropout_rate=0.0, decoder_start_token_id=0
    )
    T5ForConditionalGeneration(config).save_pretrained(folder)
    shutil.copyfile(hf_hub_download(T5_SMALL, "tokenizer.json"), folder / "tokenizer.json")
    return str(folder)
