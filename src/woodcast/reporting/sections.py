"""One section of the report, as saved in summary.json. All text is plain; the templates escape it."""

from woodcast.io.serialization import JsonRecord
from woodcast.reporting.findings import Finding
from woodcast.reporting.specs import ColumnSpec, QuestionSpec


class ReportFigure(JsonRecord):
    """A PNG file, with its path relative to the working directory."""

    name: str
    path: str
    title: str
    caption: str
    expanded: bool


class ReportTable(JsonRecord):
    """A table: `path` is the CSV export, and `parquet_path` the data that the report renders."""

    name: str
    path: str
    parquet_path: str
    title: str
    caption: str
    columns: dict[str, ColumnSpec]
    expanded: bool
    in_report: bool


class ReportLink(JsonRecord):
    """Another page or file of the study."""

    path: str
    title: str


class PaperComparison(JsonRecord):
    """One of our results beside the paper's."""

    quantity: str
    paper: str
    ours: str
    remark: str = ""


class ReportSection(JsonRecord):
    """The report adds the simulated and stand-in labels, the data credits and the provenance."""

    study: str
    analysis: str
    findings: list[Finding]
    questions: list[QuestionSpec] = []
    terms: dict[str, str] = {}  # definitions of the terms in the figures and tables
    cautions: list[str] = []  # unconverged fits, and other limits of the findings
    comparison: list[PaperComparison] = []
    links: list[ReportLink] = []
    figures: list[ReportFigure] = []
    tables: list[ReportTable] = []
    methods: str = ""
    equations: dict[str, str] = {}  # model -> its equation, in plain text
    citations: list[str] = []

    def list_answers(self) -> list[tuple[QuestionSpec, Finding]]:
        """Pair each of the first screen's questions with its finding for the whole study."""
        return [
            (question, finding)
            for question in self.questions
            for finding in self.findings
            if finding.question == question.name and not finding.subject
        ]

    def list_other_findings(self) -> list[Finding]:
        """Return the findings for the whole study that the first screen does not show."""
        names = {question.name for question in self.questions}
        return [finding for finding in self.findings if not finding.subject and finding.question not in names]
