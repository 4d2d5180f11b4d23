"""The optional libraries. A missing one gives its install command."""

from importlib.util import find_spec

from hanvec.errors import MissingExtraError

# For each extra, its modules and the packages that hold them.
EXTRAS = {
    "demo": {"snownlp": "snownlp"},
    "encoders": {"sklearn": "scikit-learn", "torch": "torch", "transformers": "transformers"},
    "explore": {
        "noto_cjk_sans_jp_regular": "noto-cjk-sans-jp-regular",
        "plotly": "plotly",
        "starlette": "starlette",
        "uvicorn": "uvicorn",
    },
    "gensim": {"gensim": "gensim"},
    "glyph": {
        "fontTools": "fonttools",
        "PIL": "pillow",
        "pylopdf_fonts_zh_cn": "pylopdf-fonts-zh-cn",
        "torch": "torch",
    },
    "gpu": {"torch": "torch", "triton": "triton"},
    "hub": {"huggingface_hub": "huggingface_hub"},
    "index": {"faiss": "faiss-cpu"},
    "plot": {"matplotlib": "matplotlib"},
    "sklearn": {"sklearn": "scikit-learn"},
    "timm": {"timm": "timm"},
    "torch": {"torch": "torch"},
}
EXTRAS["tasks"] = EXTRAS["encoders"] | EXTRAS["glyph"] | EXTRAS["plot"] | {"sacrebleu": "sacrebleu"}


def require(extra: str, job: str) -> None:
    """Refuse a job, named as a sentence's subject, if its extra is not installed."""
    if missing := [package for module, package in EXTRAS[extra].items() if not find_spec(module)]:
        raise MissingExtraError(
            f'{job} needs the `{extra}` extra. In hanvec\'s folder run pip install ".[{extra}]", '
            f"or anywhere run pip install {' '.join(missing)}."
        )
