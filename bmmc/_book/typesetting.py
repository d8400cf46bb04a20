"""From an executed notebook, as JupyterLab shows it, to the page that Sphinx sets.

A notebook holds plain Markdown only. Here its outputs become MyST: numbered figures, boxed
verdicts and tables, which work in HTML and in print alike.
"""

import re
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from .verdicts import Verdict

FOLD_END = "</details>"


def typeset(notebook: Any, *, printed: bool) -> Any:
    cells: list[Any] = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cells.append(new_markdown_cell(_prose(cell.source, printed)))
            continue
        tags = cell.metadata.get("tags", [])
        shown = [_output(output, printed) for output in cell.outputs]
        if "hide-cell" in tags and not printed:  # a solution's code joins the fold just above it
            cells[-1].source = cells[-1].source.removesuffix(FOLD_END)
            shown.append(FOLD_END)
        folded = "hide-input" in tags
        if not printed:
            cells.append(_code(cell, folded=folded))
        elif "parameters" in tags or not folded:
            cells.append(_code(cell, folded=False))
        cells.append(new_markdown_cell("\n\n".join(shown)))
    if not printed:
        cells.append(new_markdown_cell(_functions_used(notebook)))
    return new_notebook(cells=cells, metadata=notebook.metadata)


def outline(page: Any) -> Any:
    """Shrink a typeset chapter to its headings and labels, so that links to it still resolve."""
    text = "\n".join(cell.source for cell in page.cells if cell.cell_type == "markdown")
    found = re.findall(r"^(#+ .*)|^:name: (.*)", text, re.MULTILINE)
    title, *rest = [heading or f"({label})=\n\n…" for heading, label in found]
    note = "*This preview has only the headings of this chapter. `make book` sets all of it.*"
    page.cells = [new_markdown_cell("\n\n".join([title, note, *rest]))]
    return page


def directive(kind: str, body: str, argument: str = "", **options: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`{2,}", body)), default=2))
    settings = "".join(f":{key}: {value}\n" for key, value in options.items())
    return f"{fence}{{{kind}}} {argument}\n{settings}\n{body}\n{fence}"


def _code(cell: Any, *, folded: bool) -> Any:
    """Return the cell without its outputs."""
    tags = cell.metadata.get("tags", [])
    what = "parameters" if "parameters" in tags else "code"
    prompts = {"code_prompt_show": f"Show {what}", "code_prompt_hide": f"Hide {what}"}
    kept = [tag for tag in tags if tag != "hide-cell" and (folded or tag != "hide-input")]
    return new_code_cell(cell.source, metadata={"tags": kept, "mystnb": prompts})


def _prose(text: str, printed: bool) -> str:
    text = re.sub(r"\[Fig\. \d+\]\(#(fig-[\w-]+)\)", r"{numref}`\1`", text.strip())
    if printed:  # nothing folds on paper
        text = re.sub(r"<details>\s*<summary>(.*?)</summary>\s*", r"*\1.* ", text)
        text = re.sub(r"\.\* (?=\$\$|[-|>] |\d\. )", ".*\n\n", text).replace(FOLD_END, "")
    return text


def _output(output: Any, printed: bool) -> str:
    marks, data = output.get("metadata", {}), output.get("data") or {"text/plain": output.text}
    if "figure" in marks:
        name, image = marks["figure"], marks["image/png"]
        options = {"name": f"fig-{name}", "alt": " ".join(image["alt"].split())}
        options["width"] = f"{min(100, image['width'] // 7)}%" if printed else f"{image['width']}px"
        return directive(
            "figure", marks.get("caption", ""), f"/book/generated/{name}.png", **options
        )
    if "caption" in marks:  # it is already under its figure
        return ""
    if "verdict" in marks:
        return _verdict(Verdict(**marks["verdict"]))
    if "text/markdown" in data:
        body = _prose(data["text/markdown"], printed)
    elif "text/html" in data and not printed:
        scrolling = f'<div tabindex="0" style="overflow-x: auto">{data["text/html"]}</div>'
        body = directive("raw", scrolling, "html")
    else:
        body = directive("code-block", data["text/plain"].rstrip(), "none")
    return directive("div", body, "result")


def _verdict(verdict: Verdict) -> str:
    title = f"{verdict.statement}: {verdict.status} ({verdict.evidence})"
    options = {"name": verdict.anchor, "class": f"verdict {status_class(verdict)}"}
    return directive("admonition", verdict.account, title, **options)


def status_class(verdict: Verdict) -> str:
    return "status-" + verdict.status.replace(" ", "-")


def _functions_used(notebook: Any) -> str:
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    found = re.findall(r"\bbmmc\.((?:plot\.|losses\.|optimisers\.)?\w+)\(", code)
    names = sorted(
        set(found) - {"plot.show", "plot.use_style", "plot.table", "plot.text", "verdict"}
    )
    links = [f"{{py:obj}}`{name} <bmmc.{name}>`" for name in names]
    return directive("div", f"This chapter uses {', '.join(links)}.", "uses") if links else ""
