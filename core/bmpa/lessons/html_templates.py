"""The HTML templates in bmpa_assets/web, and the values that go into them.

They use a part of Mustache, so that player.js can fill them in just as `fill_template` does.
"""

import json
import re
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from importlib import resources
from typing import Any

import msgspec

_TAG = re.compile(r"\{\{([#^])(\w+)\}\}\n?(.*?)\{\{/\2\}\}\n?|\{\{(&?)(\w+)\}\}", re.DOTALL)


def web_asset(name: str) -> str:
    """Return the text of a file in bmpa_assets/web."""
    return (resources.files("bmpa_assets") / "web" / name).read_text(encoding="utf-8")


def fill_template(template: str, values: Mapping[str, Any]) -> str:
    """Return a template with its tags replaced.

    `{{name}}` is escaped, and `{{&name}}` is HTML already. `{{#name}}…{{/name}}` is repeated for
    each item of a list, or else kept if the value is true. `{{^name}}…{{/name}}` is kept otherwise.
    """

    def replace(tag: re.Match[str]) -> str:
        kind, section, body, is_html, name = tag.groups()
        if name:
            return values[name] if is_html else escape(str(values[name]))
        value = values[section]
        if kind == "^":
            return "" if value else fill_template(body, values)
        if isinstance(value, list):
            return "".join(fill_template(body, {**values, **item}) for item in value)
        return fill_template(body, values) if value else ""

    return _TAG.sub(replace, template)


def embedded_json(value: object) -> str:
    """Return JSON that can stand in a script element, whatever its texts say."""
    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", "\\u003c")


def data_url(media_type: str, content: bytes) -> str:
    """Return a URL that holds a file's content."""
    return f"data:{media_type};base64,{b64encode(content).decode()}"
