"""CoreNLP's interactive shell as a child process: a line of text in, a JSON document out.

It ends when its input does, so it outlives no parent, however that one was killed.
"""

import json
import shutil
import subprocess
import tempfile
import weakref
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.resources.corenlp import checked_jar

# The PCFG's time is cubic in a sentence's tokens, and its memory quadratic.
MAX_TOKENS = 80
INSTALL_JAVA = (
    "CoreNLP needs Java 8 or later, as `java` on PATH. Install it with `apt-get install "
    "default-jre-headless`, `brew install --cask temurin` or `conda install -c conda-forge openjdk`"
)
_JAVA_OPTIONS = (
    *("-Xmx1g", "-XX:+UseSerialGC"),
    "-XX:-UsePerfData",  # A kill would leave its file behind.
    *("-Duser.language=en", "-Dfile.encoding=UTF-8"),
)
_PIPELINE = (
    "edu.stanford.nlp.pipeline.StanfordCoreNLP",
    *("-annotators", "tokenize,pos,lemma,parse"),
    *("-parse.model", "edu/stanford/nlp/models/lexparser/englishPCFG.ser.gz"),
    *("-parse.maxlen", str(MAX_TOKENS)),
    *("-outputFormat", "json", "-output.prettyPrint", "false"),
)
_RAW = ("-tokenize.options", "untokenizable=allKeep")
_TOKENIZED = ("-tokenize.whitespace", "true", "-ssplit.eolonly", "true")

Annotated = dict[str, Any]  # a sentence of CoreNLP's JSON


def find_java() -> str:
    java = shutil.which("java")
    # macOS has a stub of that name even without Java.
    if not java or subprocess.run([java, "-version"], capture_output=True, check=False).returncode:
        raise AzmatError(f"Java is not installed. {INSTALL_JAVA}.")
    return str(Path(java).absolute())


class Shell:
    def __init__(self, folder: Path, tokenized: bool) -> None:
        command = [find_java(), *_JAVA_OPTIONS, "-cp", checked_jar(folder), *_PIPELINE]
        command += _TOKENIZED if tokenized else _RAW
        held = ExitStack()
        self.close = weakref.finalize(self, held.close)
        log, pipe = held.enter_context(tempfile.TemporaryFile()), subprocess.PIPE  # noqa: SIM115
        self._java = held.enter_context(
            subprocess.Popen(command, bufsize=0, cwd=folder, stdin=pipe, stdout=pipe, stderr=log)
        )
        held.callback(self._java.kill)
        if self.annotate("Start.") is None:
            log.seek(0)
            lines = log.read().decode(errors="replace").splitlines()
            said = " ".join([line for line in lines if not line[:1].isspace()][-2:])
            self.close()
            raise AzmatError(
                f"{folder}: CoreNLP did not start ({said or 'no message'}). {INSTALL_JAVA}. "
                "If Java works, this folder is incomplete or damaged."
            )

    def annotate(self, line: str) -> list[Annotated] | None:
        """The line's sentences, or None if Java has ended."""
        assert self._java.stdin and self._java.stdout
        # The space keeps the line "q" from ending the shell.
        unsent = f"{line} \n".encode(errors="replace")
        try:
            while unsent:
                unsent = unsent[self._java.stdin.write(unsent) :]
        except OSError:
            return None
        answer = b""
        while more := self._java.stdout.read(1 << 20):
            answer += more
            # Nothing marks a document's end, and the JVM may have printed warnings before it.
            if answer.rstrip().endswith(b"]}"):
                try:
                    return json.loads(answer[answer.index(b'{"') :].decode(), strict=False)[
                        "sentences"
                    ]
                except ValueError:
                    continue
        return None
