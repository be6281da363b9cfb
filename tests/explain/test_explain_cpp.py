"""C++: each kind of declaration, several files, and code whose headers are missing."""

import pytest

from unknot.core.errors import SourceError
from unknot.explain import Explanation, Language, explain, explain_texts

BANK = """\
#include "missing.h"
namespace bank {
struct Named { std::string name; };
struct Dated { };
class EXPORT_API Account : public Named, public Dated {
    int opened;
    int cents = 0;
public:
    struct Entry {
        int amount;
        int twice() const { return amount * 2; }
    };
    int interest(int percent) const {
        int gain = cents * percent / 100;
        return gain + 1;
    }
    void show() { std::cout << "account " << name << std::endl; }
};
template <typename T> T total(const std::vector<T>& values) {
    T sum = 0;
    for (const auto& value : values) { sum += value; }
    return sum;
}
}
int main() {
    struct Counter { int next() { return ++seen; } int seen = 0; };
    auto square = [](int n) { return n * n; };
    if (ready()) { if (square(3) > 4) { launch(); } }
    for (int i = 0; i < items.size(); i++) { use(items[i]); }
}
"""
SHOW = '    void show() { std::cout << "account " << name << std::endl; }\n'
GAIN = "int gain = cents * percent / 100;"


def edited(text, edits):
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    return text


def kinds(found):
    return [each.type for each in (*found.refactorings, *found.behavior_changes)]


@pytest.mark.parametrize(
    ("kind", "edits"),
    [
        ("Rename Class", {"Entry": "Line"}),
        ("Rename Class", {"Counter": "Tally"}),
        ("Rename Method", {"twice": "doubled"}),
        ("Rename Method", {"total": "sum_of"}),
        ("Rename Attribute", {"cents": "balance"}),
        ("Rename Attribute", {"seen": "count"}),
        ("Rename Parameter", {"percent": "rate"}),
        ("Rename Parameter", {"(int n) { return n * n": "(int k) { return k * k"}),
        ("Rename Variable", {"gain": "earned"}),
        ("Change Variable Type", {"int gain": "long gain"}),
        ("Change Parameter Type", {"int percent": "long percent"}),
        ("Change Return Type", {"int interest": "long interest"}),
        ("Change Attribute Type", {"int cents": "long cents"}),
        ("Add Method Modifier", {"void show()": "void show() const"}),
        ("Add Method Annotation", {"int interest": "[[nodiscard]] int interest"}),
        ("Change Attribute Access Modifier", {"    int cents": "protected:\n    int cents"}),
        ("Pull Up Attribute", {"    int opened;\n": "", "Dated { }": "Dated { int opened; }"}),
        ("Pull Up Method", {SHOW: "", "name; };": f"name;\n{SHOW}}};"}),
        ("Move Class", {"struct Dated { };\n": "", "namespace": "struct Dated { };\nnamespace"}),
        ("Inline Variable", {GAIN: "", "return gain": "return cents * percent / 100"}),
        (
            "Extract Method",
            {
                GAIN: "int gain = share(percent);",
                SHOW: SHOW + "int share(int p) const { return cents * p / 100; }\n",
            },
        ),
        ("Merge Conditional", {"ready()) { if (": "ready() && ", "launch(); } }": "launch(); }"}),
        (
            "Change Loop Form",
            {"int i = 0; i < items.size(); i++": "auto& item : items", "items[i]": "item"},
        ),
        ("Modify Statement", {"n * n": "n + n"}),
        ("Modify Statement", {"i < items": "i <= items"}),
        ("Add Method", {"int main": "int one() { return 1; }\nint main"}),
    ],
)
def test_one_change_gives_one_finding(kind, edits):
    found = kinds(explain_texts(BANK, edited(BANK, edits), Language.CPP))
    assert [each for each in found if "Access" not in each or "Access" in kind] == [kind]


def test_layout_comments_and_spelling_give_nothing():
    edits = {"{ ": "{ // why\n", ";": " /* so */ ;", "cents *": "this->cents*", "std::cout": "cout"}
    assert explain_texts(BANK, edited(BANK, edits), Language.CPP) == Explanation()


BOX = {
    "box.h": "#pragma once\nclass Box {\n  int w, h;\npublic:\n  int area() const;\n};\n",
    "box.cpp": '#include "box.h"\nint Box::area() const { return w * h; }\n',
}


@pytest.mark.parametrize(
    ("kind", "edits"),
    [
        ("Rename Method", {"area": "size"}),
        ("Rename Class", {"Box": "Crate"}),
        ("Rename Attribute", {"w,": "width,", "w *": "width *"}),
    ],
)
def test_a_header_and_its_source_give_one_finding(kind, edits):
    after = dict(BOX)
    for old, new in edits.items():
        after = {path: text.replace(old, new) for path, text in after.items()}
    assert kinds(explain(BOX, after)) == [kind]


def test_a_definition_that_leaves_its_header_is_no_change():
    inline = {"box.h": BOX["box.h"].replace("const;", "const { return w * h; }")}
    assert explain(inline, BOX) == Explanation()


def test_a_method_is_read_without_its_header():
    source = BOX["box.cpp"]
    found = explain({"box.cpp": source}, {"box.cpp": source.replace("area", "size")})
    assert [each.description for each in found.refactorings] == ["area to size in Box"]


def test_a_tangled_change_is_taken_apart():
    before = "class Disc {\n  double K = 3.1;\npublic:\n  double rim(double r) {\n"
    before += "    return K * r * r;\n  }\n};\n"
    edits = {"Disc": "Ring", "double K": "static const double K", "r)": "x)", "r * r": "x * 2"}
    found = explain_texts(before, edited(before, edits), Language.CPP)
    assert [(each.type, each.lines) for each in (*found.refactorings, *found.behavior_changes)] == [
        ("Rename Class", (1,)),
        ("Add Attribute Modifier", (2,)),
        ("Add Attribute Modifier", (2,)),
        ("Rename Parameter", (4, 5)),
        ("Modify Statement", (5,)),
    ]


@pytest.mark.parametrize("code", ["int f( {", "int x = " + "(" * 5000 + "1" + ")" * 5000 + ";"])
def test_what_cannot_be_read_is_refused(code):
    with pytest.raises(SourceError, match="after: "):
        explain_texts(BANK, code, Language.CPP)


@pytest.mark.parametrize(
    "code",
    [
        "#define loop(i, n) for (int i = 0; i < n; i++)\nvoid f() { loop(i, v.size()) g(i, 1); }",
        "void f() {\n  rep(i, n) rep(j, n) { g(i, 1); }\n}",
        "class A {\n  Q_OBJECT\npublic slots:\n  void f() { g(i, 1); }\nsignals:\n  void h();\n};",
        '#ifdef __cplusplus\nextern "C" {\n#endif\nvoid f() { g(i, 1); }\n'
        "#ifdef __cplusplus\n}\n#endif\n",
        'TEST_CASE("it adds", "[sums]") {\n  SECTION("one") { g(i, 1); }\n}',
        "void f(std::vector<int> v = {}) { g(i, 1); }",
    ],
)
def test_usual_macros_do_not_stop_it(code):
    (change,) = explain_texts(code, code.replace("i, 1", "i, 2"), Language.CPP).behavior_changes
    line = code[: code.index("g(i, 1)")].count("\n") + 1
    assert (change.type, change.lines) == ("Modify Statement", (line,))


WORK = "int cost(int n) { int t = n * 3; return t + 1; }"


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("Change Type Declaration Kind", "struct A { };", "class A { };"),
        (
            "Move Attribute",
            "struct A { int x; }; struct B { };",
            "struct A { }; struct B { int x; };",
        ),
        (
            "Push Down Attribute",
            "struct A { int x; }; struct B : A { };",
            "struct A { }; struct B : A { int x; };",
        ),
        (
            "Extract Class",
            f"struct A {{ int x; {WORK} }};",
            f"struct A {{ int x; }}; struct B {{ {WORK} }};",
        ),
        (
            "Extract Superclass",
            f"struct A {{ int x; {WORK} }};",
            f"struct B {{ {WORK} }}; struct A : B {{ int x; }};",
        ),
        (
            "Collapse Hierarchy",
            f"struct B {{ {WORK} }}; struct A : B {{ int x; }};",
            f"struct A {{ int x; {WORK} }};",
        ),
        (
            "Encapsulate Attribute",
            "class A { public: int x; }; int f(A a) { return a.x; }",
            "class A { int x; public: int getX() { return x; } }; int f(A a) { return a.getX(); }",
        ),
        (
            "Move And Inline Method",
            f"struct B {{ static {WORK} }}; int f(int k) {{ return B::cost(k); }}",
            "struct B { }; int f(int k) { int t = k * 3; return t + 1; }",
        ),
        (
            "Replace Loop With Pipeline",
            "int f() { int t = 0; for (int x : v) t += x; return t; }",
            "int f() { return std::accumulate(v.begin(), v.end(), 0); }",
        ),
    ],
)
def test_a_larger_refactoring_is_named_and_changes_no_behaviour(kind, before, after):
    found = explain_texts(before, after, Language.CPP)
    assert (kind in kinds(found), found.behavior_changes) == (True, ())
