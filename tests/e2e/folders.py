"""Output folders with chosen findings, made the way that a lost database is rebuilt."""
import json


def finding(number, text=b"f();\n", **members):
    return {"id": f"{number:03d}abcdef0", "title": f"finding {number}", "kind": "mismatch",
            "language": "js", "extension": ".js", "rank": 1, "count": 1, "text": text,
            "first_seen": "2024-05-17T09:30:00Z", "commands": [["js", "@@"]], **members}


def make_folder(quarrel, name, findings, **stats):
    for each in findings:
        folder = quarrel.folder / name / "findings" / each["id"]
        folder.mkdir(parents=True)
        (folder / f"case{each['extension']}").write_bytes(each["text"])
        (folder / "finding.json").write_text(json.dumps({**each, "text": None}))
    (quarrel.folder / name).mkdir(exist_ok=True)
    (quarrel.folder / name / "stats.json").write_text(json.dumps(stats))
    quarrel("merge", name, "-o", name)
    return quarrel.folder / name
