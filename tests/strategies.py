from hypothesis import strategies as st

PROTECTED = [
    "https://example.com/a_b?x=1&y=(2)",
    "www.example.org/Stupid",
    "dana.o+x@example.co.uk",
    "@dev_ops",
    "<@12345>",
    ":thumbs_up:",
    "`rm -rf {x}`",
    "{order_id}",
    "{{ user.name }}",
    "{0}",
    "<b>",
    "</s>",
    "parse_args()",
    "/var/log/app.log",
    "東京",
]
FACTS = ["$1,249.50", "v2.10.3", "2027-01-02", "McKenzie"]
WORDS = "why is this the damn build broken again you I it’s WTF stupid 😡 é Dr. e.g.".split()  # noqa: SIM905
GAPS = [" ", " ", " ", "  ", ". ", "?! ", ", ", "\n", "\r\n", "\n\n- ", "\t", "\u00a0", "\n> "]

messy_texts = st.one_of(
    st.text(max_size=400),
    st.lists(st.sampled_from(PROTECTED + FACTS + WORDS * 3 + GAPS * 3), max_size=300).map("".join),
)
