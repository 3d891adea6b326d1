"""Tells which columns hold the case, the activity, the times, the resource and the lifecycle."""

from ...errors import DataError
from ...models.base import Auto
from ...models.log_options import LogOptions
from ...models.names import match_name, resolve_columns, words_of
from ...wording import listing
from ..files.raw import Raw

Roles = dict[str, tuple[str, ...]]

# The usual headers, without spaces or punctuation. A header in an earlier group wins over one in a later.
_USUAL = {
    "case": ["caseconceptname", "caseid case", "casekey casenumber caseno traceid trace processinstanceid"],
    "activity": ["conceptname", "activity activityname", "activityid event eventname task taskname action"],
    "time": [
        "timetimestamp",
        "completetimestamp endtimestamp endtime completetime completiontime",
        "timestamp time datetime eventtime eventtimestamp",
        "enddate end complete completed completedat",
        "date eventdate",
    ],
    "start": ["starttimestamp starttime", "startdate start started startedat"],
    "resource": ["orgresource", "resource resourceid resourcename", "performer originator user"],
    "lifecycle": ["lifecycletransition", "lifecycle transition", "eventtype"],
}
XES_KEYS = {
    "case": "case:concept:name",
    "activity": "concept:name",
    "time": "time:timestamp",
    "start": "start_timestamp",
    "resource": "org:resource",
}


def find_roles(raw: Raw, options: LogOptions, earlier: Roles | None = None) -> Roles:
    """`earlier` holds the roles in the log that a model was built on, and new data may differ from it."""
    roles: Roles = {}
    for role in _USUAL:
        given: Auto | str | tuple[str, ...] | None = getattr(options, role)
        if earlier is not None and given is not None:
            matches = [match_name(name, raw.columns) for name in earlier.get(role, ())]
            given = tuple(filter(None, matches)) if matches and all(matches) else Auto()
        if given is not None and not isinstance(given, Auto):
            roles[role] = tuple(resolve_columns([given] if isinstance(given, str) else given, raw.columns))
        elif given is None:
            roles[role] = ()
    for role in _USUAL:
        if role not in roles:
            roles[role] = _usual(
                role, raw, taken={name for names in roles.values() for name in names}, roles=roles
            )
    if (
        not roles["time"]
        and options.time is not None
        and len(roles["start"]) == 1
        and isinstance(options.start, Auto)
    ):
        roles["time"], roles["start"] = roles["start"], ()
    needed = ("case", "activity") if options.time is None or raw.is_xes else ("case", "activity", "time")
    if missing := [role for role in needed if not roles[role]]:
        no_times = "; `time: none` keeps file order" if "time" in missing else ""
        raise DataError(
            f"cannot tell the {' or the '.join(missing)} column of `{raw.files[0]}`; "
            f"its headers are {listing(raw.columns, most=60)}",
            f"name it in the block, as in `{missing[0]}: NAME`{no_times}",
        )
    if not roles["time"]:
        roles["start"] = ()
    return {role: names for role, names in roles.items() if names}


def usual_headers(role: str, raw: Raw) -> list[str]:
    """The headers that say that their column has the role. There are several if they leave doubt."""
    return _usual_headers(role, raw, set(), {"time": ()})


def _usual(role: str, raw: Raw, taken: set[str], roles: Roles) -> tuple[str, ...]:
    found = _usual_headers(role, raw, taken, roles)
    if len(found) > 1 and role in ("case", "activity", "time"):
        raise DataError(f"{listing(found)} could each be the {role} column", f"choose with `{role}: NAME`")
    return tuple(found[:1])


def _usual_headers(role: str, raw: Raw, taken: set[str], roles: Roles) -> list[str]:
    free = [
        name for name in raw.columns if name not in taken and (role == "case" or name not in raw.case_columns)
    ]
    # Our own exports start with these headers, and may keep the source's as attributes.
    if (
        role in ("case", "activity", "time", "start")
        and raw.columns[:2] == ["case", "activity"]
        and role in raw.columns[:4]
        and role in free
    ):
        return [role]
    if raw.is_xes and XES_KEYS.get(role) in free:
        return [XES_KEYS[role]]
    groups = _USUAL[role][:1] if raw.is_xes else _USUAL[role]
    if (
        role == "start"
        and not raw.is_xes
        and not any(_key(name).startswith(("end", "complet")) for name in roles["time"])
    ):
        # Beside a plain timestamp, a "start date" is more likely about the case, such as a contract's.
        groups = groups if not roles["time"] else ["starttimestamp starttime start"]
    for group in groups:
        found = [
            name
            for name in free
            if _key(name) in group.split()
            or (_key(name).removesuffix("2") in group.split() and name.endswith("(2)"))
        ]
        if found:
            return found
    return []


def _key(name: str) -> str:
    return "".join(words_of(name))
