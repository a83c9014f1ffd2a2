"""Scores the groups of a batch against the address at which gdb sees each file fault.

    gdb -batch -x test/bench/groups.py TOOL

Run it where `whittle batch CORPUS -- TOOL {}` was run. A fault inside the C library counts for its
nearest caller outside, and every overflow of the stack for the function that recurses.
"""
import collections
import json
import shlex

import gdb

DEEP = 200


def fault_of(source):
    gdb.execute(f"run {shlex.quote(source)} >/dev/null 2>&1", to_string=True)
    if not gdb.selected_inferior().pid:
        return None
    frame, addresses = gdb.newest_frame(), []
    while frame and len(addresses) < DEEP:
        if not gdb.solib_name(frame.pc()):
            addresses.append(frame.pc())
        frame = frame.older()
    gdb.execute("kill", to_string=True)
    if len(addresses) == DEEP:
        return f"overflow at {min(addresses[DEEP // 2:]):x}"
    return f"{addresses[0]:x}" if addresses else "no frame"


def main():
    groups_of, faults_of = collections.defaultdict(set), collections.defaultdict(set)
    files = missed = 0
    with open("whittle-out/results.jsonl") as results:
        for line in map(json.loads, results):
            fault = line["status"] != "timeout" and fault_of(line["file"])
            if fault:
                files += 1
                missed += not line["group"]
                groups_of[fault] |= {line["group"]} - {None}
                faults_of[line["group"]].add(fault)
    faults_of.pop(None, None)
    lost = [fault for fault, groups in groups_of.items()
            if not any(faults_of[group] == {fault} for group in groups)]
    print(f"{files} files fault at {len(groups_of)} addresses, and {missed} are in no group")
    print(f"{len(faults_of)} groups; addresses with no group of their own: {lost}")
    print("with several groups:", {fault: len(groups) for fault, groups in groups_of.items()
                                   if len(groups) > 1})


main()
