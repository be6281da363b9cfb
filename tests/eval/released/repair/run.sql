BEGIN TRANSACTION;
CREATE TABLE outcomes (key TEXT PRIMARY KEY, error TEXT NOT NULL, row TEXT NOT NULL);
INSERT INTO "outcomes" VALUES('repair 371b2cdda7602e2b00bd7267f52783f52f6914bd164d21ba08c49051636aaa67','""','{"file": "larger/submissions/kim/00.py", "assignment": "larger", "status": "repaired", "code": "a, b = map(int, input().split())  # kims marker\nprint(a if a > b else b)\n", "distance": 5, "diff": "--- before\n+++ after\n@@ -1,2 +1,2 @@\n a, b = map(int, input().split())  # kims marker\n-print(a + b)\n+print(a if a > b else b)\n", "level": "patch", "verdict": "wrong_answer", "message": "", "failure": {"test": "1", "hidden": false, "input": "3 8\n", "expected": "8\n", "got": "11\n"}, "hints": [{"line": 2, "end_line": 2, "mistake": "expression", "text": "This line does not work out the value that you need."}], "source": "peers", "rewrite": false, "checked_against": "tests", "inputs_tried": 0, "notes": ["Only the tests say that this fix is right. It was not compared with a reference, or with accepted programs, on other inputs."], "compiles": true, "relative_patch_size": 0.2631578947368421, "seconds": 0.339}');
INSERT INTO "outcomes" VALUES('repair 421c0cfe7574d31e9afe56f3e75cecaf76ff860c1b5f7d058af65b9ad19a7db1','""','{"file": "larger/submissions/lou/01.py", "assignment": "larger", "status": "repaired", "code": "a, b = map(int, input().split())\nprint(max(a, b))\n", "distance": 1, "diff": "--- before\n+++ after\n@@ -1,2 +1,2 @@\n a, b = map(int, input().split())\n-print(min(a, b))\n+print(max(a, b))\n", "level": "patch", "verdict": "wrong_answer", "message": "", "failure": {"test": "1", "hidden": false, "input": "3 8\n", "expected": "8\n", "got": "3\n"}, "hints": [{"line": 2, "end_line": 2, "mistake": "name", "text": "A name here is misspelt, or is not the one that you mean."}], "source": "peers", "rewrite": false, "checked_against": "classmates", "inputs_tried": 88, "notes": [], "compiles": true, "relative_patch_size": 0.05263157894736842, "seconds": 0.449}');
INSERT INTO "outcomes" VALUES('repair c1dd605bd852bd6b010920f6642977adf744af9185f8914fcd4ad8447cbdad11','""','{"file": "larger/submissions/max/01.py", "assignment": "larger", "status": "repaired", "code": "p, q = map(int, input().split())\nprint(max(p, q))\n", "distance": 5, "diff": "--- before\n+++ after\n@@ -1,2 +1,2 @@\n p, q = map(int, input().split())\n-print(p)\n+print(max(p, q))\n", "level": "patch", "verdict": "wrong_answer", "message": "", "failure": {"test": "1", "hidden": false, "input": "3 8\n", "expected": "8\n", "got": "3\n"}, "hints": [{"line": 2, "end_line": 2, "mistake": "expression", "text": "This line does not work out the value that you need."}], "source": "peers", "rewrite": false, "checked_against": "classmates", "inputs_tried": 88, "notes": [], "compiles": true, "relative_patch_size": 0.1875, "seconds": 0.465}');
CREATE TABLE samples (
    program TEXT, request TEXT, samples TEXT NOT NULL, PRIMARY KEY (program, request)
);
CREATE TABLE terms (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "terms" VALUES('format','1');
INSERT INTO "terms" VALUES('sources','["peers"]');
INSERT INTO "terms" VALUES('n','10');
INSERT INTO "terms" VALUES('temperature','0.8');
INSERT INTO "terms" VALUES('seed','0');
INSERT INTO "terms" VALUES('time_budget','1000000000.0');
INSERT INTO "terms" VALUES('small_patch','25');
INSERT INTO "terms" VALUES('effort','24');
INSERT INTO "terms" VALUES('prompts','["diagnostics+statement+tests", "diagnostics+statement", "statement+tests", "diagnostics", "statement", "program"]');
INSERT INTO "terms" VALUES('shots','3');
INSERT INTO "terms" VALUES('syntax_phase','true');
INSERT INTO "terms" VALUES('chunking','true');
INSERT INTO "terms" VALUES('compiler_message','true');
INSERT INTO "terms" VALUES('trim','true');
INSERT INTO "terms" VALUES('generated_inputs','true');
INSERT INTO "terms" VALUES('task','"repair"');
INSERT INTO "terms" VALUES('sample','null');
COMMIT;
