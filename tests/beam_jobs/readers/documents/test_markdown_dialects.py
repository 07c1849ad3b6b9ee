import pytest

from beam_jobs.readers.documents.markup import render_markdown


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ('!!! warning "Hot"\n\n    It *burns*.\n\n        code()\n\n    Wait.\n\nEnd.', "Hot|It burns.|Wait.|End."),
        (
            '???+ note\n    === "Linux"\n\n        Run it.\n\n        ```\n        a\n        ```\n\nEnd.',
            "Linux|Run it.|End.",
        ),
        ("1. Open it.\n\n    !!! tip\n        Use gloves.\n\n2. Shut it.", "Open it.|Use gloves.|Shut it."),
        (":::tip[Oil]\nDrain it.\n:::\n:::: danger Stop\nWait.\n::::", "Oil|Drain it.|Stop|Wait."),
        ("```{note}\n:class: dropdown\nSee {term}`pumps <pump>`.\n```\n```{code-block} c\na\n```", "See pumps."),
        ("> [!NOTE]\n> Drain it.", "Drain it."),
        ("> [!tip] Gear oil\n> Drain it.", "Gear oil|Drain it."),
        ("Intro.\n\n{{% capture body %}}\nDrain it.\n{{% /capture %}}", "Intro.|Drain it."),
        ("{% capture notice %}\nDrain it.\n{% endcapture %}\n<div>{{ notice | markdownify }}</div>", "Drain it."),
        ("Open {% if a %}pumps{% elsif b %}fans{% else %}valves{% endif %}.", "Open pumps fans valves."),
        ("## Pumps {#pumps}\n\nA [link](a){: .button} here.\n{:toc}", "Pumps|A link here."),
        ("import A, {\n  b } from '@theme/A';\nexport const c = {\n  d: 1,\n};\n\nOil.{/* to do */}", "Oil."),
        (
            "import duties from China rose.\n\nexport default rates too.",
            "import duties from China rose.|export default rates too.",
        ),
        ("<Tabs a={[{b: () => 1}]}>\n  <Tab>\n    *One*.\n\n    Two.\n  </Tab>\n</Tabs>", "One.|Two."),
        ('A <Badge text="new" /> <Mark c={1}>pump</Mark> leaks.', "A new pump leaks."),
        (
            'A {{< tooltip text="gear pump" id="x" >}} and a {{<tooltip term_id="heat-pump">}}.',
            "A gear pump and a heat pump.",
        ),
        ('See [the pump]({{< ref "pump.md" >}}) or [this]({% link a b.md %}).', "See the pump or this."),
        (
            '{{% note title="Oil" %}}\nDrain it.\n{{% /note %}}\n{{< figure src="a.png" caption="A pump" >}}',
            "Oil|Drain it.|A pump",
        ),
        ("Run:\n{{< highlight c >}}\nint pump;\n{{< /highlight >}}\n{% comment %}To do{% endcomment %}", "Run:"),
        ("{%- if a > 1 -%}\nSee [pumps]({{ site.url }}/a).\n{% endif %}\n{% include b.html c='d' %}", "See pumps."),
        (
            "Write `{{ name }}`, `{% if %}` or `:::`.\n\n```\n!!! note\n    code\n```",
            "Write {{ name }}, {% if %} or :::.",
        ),
        ("The set {a, b} and std::vector!!!", "The set {a, b} and std::vector!!!"),
    ],
)
def test_site_syntax_leaves_only_the_displayed_prose(markdown, expected):
    assert render_markdown(markdown, None).split("\n\n") == expected.split("|")
