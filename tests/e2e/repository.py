"""Small git and Mercurial repositories, made commit by commit."""
import os
import subprocess

IDENTITY = {"GIT_AUTHOR_NAME": "Test", "GIT_AUTHOR_EMAIL": "test@example.invalid",
            "GIT_COMMITTER_NAME": "Test", "GIT_COMMITTER_EMAIL": "test@example.invalid",
            "GIT_CONFIG_GLOBAL": os.devnull, "HGUSER": "Test", "HGRCPATH": ""}


class Repository:
    def __init__(self, folder, system="git"):
        self.folder, self.system = folder, system
        folder.mkdir()
        self.run("init", "-q")

    def run(self, *words):
        return subprocess.run([self.system, *words], cwd=self.folder, env=os.environ | IDENTITY,
                              check=True, capture_output=True, text=True).stdout

    def commit(self, subject, **files):
        """A file named `subject` records the subject, so that every commit changes something."""
        for name, text in {"subject": subject, **files}.items():
            (self.folder / name).write_text(text)
        if self.system == "git":
            self.run("add", "-A")
        self.run("commit", "-qA" if self.system == "hg" else "-q", "-m", subject)

    def id(self, subject):
        if self.system == "hg":
            return self.run("log", "-T", "{node}", "-r", f"desc('re:^{subject}$')")
        return self.run("log", "--all", "--format=%H", f"--grep=^{subject}$").strip()

    def snapshot(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*")
                if path.is_file() and "cache" not in path.parts[-2]}
