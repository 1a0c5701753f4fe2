"""What `--help` shows: the verbs by task, the everyday ones first, each with an example."""

import click

# A heading, and the arguments of an example for each of its verbs. A test holds it complete.
TASKS = {
    "Everyday": {
        "remember": '"Staging runs in Frankfurt."',
        "recall": '"Where does staging run?"',
        "context": '"Deploy to staging" --budget 200',
        "profile": "--speaker Ann",
        "memories": "--limit 10",
        "forget": "12",
        "demo": "",
    },
    "Connect an editor or an agent": {
        "install": "claude-code --hooks",
        "uninstall": "cursor",
        "doctor": "",
        "brief": "--budget 300",
        "observe": '"I moved to Lisbon."',
        "chat": "--base-url http://localhost:11434/v1 --model llama3.2",
        "mcp": "--tools memory,reasoning",
        "hook": "--capture",
    },
    "Keep facts true": {
        "revise": '12 "Staging runs in Dublin."',
        "history": "12",
        "conflicts": "--resolved",
        "resolve": "3 --keep newer",
        "verify": '"Staging runs in Frankfurt."',
        "protect": "12",
        "unprotect": "12",
        "restore": "12",
        "purge": "12 13",
    },
    "Look around": {
        "get": "12",
        "inspect": "12",
        "summary": "--include decisions",
        "graph": "neighbours Ann",
        "sql": '"SELECT id, text FROM memories LIMIT 5"',
        "stats": "--json",
        "ui": "",
    },
    "Organise and move data": {
        "namespaces": "list",
        "workspaces": "create shop",
        "remember-many": "-",
        "import": ". --list",
        "export": "--output memory.json.gz",
        "backup": "copy.db --with-model",
    },
    "Check reasoning": {
        "think": '"Three boxes of 12 hold 36 eggs."',
        "analyze-reasoning": '"3 * 12 = 36" "36 - 6 = 30"',
        "verify-code": "-",
    },
    "Learning and fading": {
        "feedback": "RECALL_ID --used 12",
        "networks": "",
        "train": "",
        "rollback": "retrieval_weights",
        "working": 'add "the launch"',
        "skills": "list",
        "fading": "decay --dry-run",
        "prune": "--days 180 --dry-run",
    },
    "Look after the file": {
        "config": "timezone Europe/Berlin",
        "check": "--repair",
        "consolidate": "",
        "run-upkeep": "",
        "reindex": "--model multilingual",
        "completion": "zsh",
    },
    "Serve and replicate": {
        "serve": "--port 8765",
        "start": "",
        "status": "",
        "stop": "",
        "replicate": "s3://bucket/memory",
        "follow": "s3://bucket/memory",
        "take-over": "s3://bucket/memory",
    },
}
EXAMPLES = {
    verb: f"cortexdb {verb} {given}".strip()
    for verbs in TASKS.values()
    for verb, given in verbs.items()
}


class GuidedGroup(click.Group):
    def add_command(self, cmd: click.Command, name: str | None = None) -> None:
        # \b keeps click from wrapping the example.
        cmd.epilog = f"\b\nExample: {EXAMPLES[name or str(cmd.name)]}"
        super().add_command(cmd, name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for task, verbs in TASKS.items():
            rows = [(verb, self.commands[verb].get_short_help_str(200)) for verb in verbs]
            with formatter.section(task):
                formatter.write_dl(rows)
        formatter.write_paragraph()
        formatter.write_text("`cortexdb VERB --help` gives a verb's options and an example.")
