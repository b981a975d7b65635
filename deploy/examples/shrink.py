"""Cuts the capture in the working folder down to what its samples need.

It is a step of record.sh, and takes the capture's rows as a TSV file.
"""

import csv
import ctypes
import hashlib
import re
import struct
import subprocess
import sys
from bisect import bisect_left
from collections import defaultdict
from pathlib import Path

PERF_SAMPLE = 9
PERF_MMAP2 = 10
PERF_HAS_BUILD_ID = 1 << 14
BUILD_ID_SECTION = ".note.gnu.build-id"
NT_GNU_BUILD_ID = 3
JITDUMP_LOAD = 0
JITDUMP_LINES = 2
VDSO = Path("[vdso]")


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def read_recording(recording):
    """Returns the sorted addresses of all frames, and the mappings as (record, path,
    address, size, file offset)."""
    addresses, mappings = set(), []
    at, data_bytes = struct.unpack_from("<QQ", recording, 40)
    end = at + data_bytes
    while at < end:
        kind, _, record_bytes = struct.unpack_from("<IHH", recording, at)
        if kind == PERF_SAMPLE:
            (depth,) = struct.unpack_from("<Q", recording, at + 40)
            for address in struct.unpack_from(f"<{depth}Q", recording, at + 48):
                addresses |= {
                    address,
                    address - 1,
                }  # A return address is looked up one byte back.
        elif kind == PERF_MMAP2:
            path = recording[at + 72 : recording.index(0, at + 72)].decode()
            mappings.append(
                (at, Path(path), *struct.unpack_from("<QQQ", recording, at + 16))
            )
        at += record_bytes
    return sorted(addresses), mappings


def within(addresses, start, size_bytes):
    return addresses[
        bisect_left(addresses, start) : bisect_left(addresses, start + size_bytes)
    ]


def drop_unsampled_builtins(path, addresses):
    """V8 writes the machine code of all its builtins first. From the first line
    table on, everything stays."""
    dump = path.read_bytes()
    (at,) = struct.unpack_from("<I", dump, 8)
    kept = bytearray(dump[:at])
    while (header := struct.unpack_from("<II", dump, at))[0] != JITDUMP_LINES:
        kind, record_bytes = header
        if kind == JITDUMP_LOAD and within(
            addresses, *struct.unpack_from("<QQ", dump, at + 32)
        ):
            kept += dump[at : at + record_bytes]
        at += record_bytes
    path.write_bytes(kept + dump[at:])


def drop_unneeded_log_lines(path, rows):
    """A script's text turns the log's offsets into lines, so it stays only if some
    row has a line in that script."""
    scripts = {row["file"].encode() for row in rows if row["line"]}

    def is_needed(line):
        fields = line.split(b",", 3)
        if fields[0] == b"script-source":
            return fields[2] in scripts
        return fields[0] != b"code-creation" or fields[1] not in (
            b"Builtin",
            b"BytecodeHandler",
        )

    path.write_bytes(b"".join(filter(is_needed, path.read_bytes().splitlines(True))))


def write_sampled_symbols(binary, file_offsets):
    """Writes a debug file with only the symbols at those offsets. Returns its build
    id."""
    headers = run("readelf", "--wide", "--segments", "--notes", binary)
    build_id = "".join(re.findall(r"Build ID: (\w+)", headers))
    file_offset, address = (
        int(field, 16)
        for field in re.search(r"LOAD +(\w+) (\w+) .* R E ", headers).groups()
    )
    addresses = sorted(offset - file_offset + address for offset in file_offsets)
    installed = Path("/usr/lib/debug/.build-id", build_id[:2], build_id[2:] + ".debug")
    source = installed if installed.exists() else binary
    symbols = re.findall(
        r"^(\w+) (\w+) [tTwWi] (\S+)$", run("nm", "--print-size", source), re.MULTILINE
    )
    names = {
        name
        for start, size, name in symbols
        if within(addresses, int(start, 16), int(size, 16))
    }
    debug = Path(binary.name + ".debug")
    run("objcopy", "--only-keep-debug", source, debug)
    run("objcopy", "--strip-all", *(f"--keep-symbol={name}" for name in names), debug)
    run("objcopy", "--remove-section", BUILD_ID_SECTION, debug)
    # Under the binary's own id, these few symbols could be published in place of all
    # that a real process needs.
    own_id = hashlib.sha1(debug.read_bytes()).digest()
    Path("note").write_bytes(
        struct.pack("<III4s", 4, len(own_id), NT_GNU_BUILD_ID, b"GNU") + own_id
    )
    run("objcopy", "--add-section", f"{BUILD_ID_SECTION}=note", debug)
    return own_id


def write_vdso():
    """The kernel gives every process the same one. It is small, so it is kept whole.
    Returns its build id."""
    start, end = re.search(
        r"(\w+)-(\w+) .*\[vdso]", Path("/proc/self/maps").read_text()
    ).groups()
    Path("vdso.debug").write_bytes(
        ctypes.string_at(int(start, 16), int(end, 16) - int(start, 16))
    )
    return bytes.fromhex(
        re.search(r"Build ID: (\w+)", run("readelf", "--notes", "vdso.debug"))[1]
    )


def set_build_id(recording, record_at, build_id):
    (flags,) = struct.unpack_from("<H", recording, record_at + 4)
    struct.pack_into("<H", recording, record_at + 4, flags | PERF_HAS_BUILD_ID)
    struct.pack_into("<I20s", recording, record_at + 40, len(build_id), build_id)


def without_host_name(recording):
    """The table of features follows the records. The host's name is feature 3, and
    starts with its length."""
    data_at, data_bytes, _, _, features = struct.unpack_from("<5Q", recording, 40)
    at, size_bytes = struct.unpack_from(
        "<QQ", recording, data_at + data_bytes + 16 * (features & 0b111).bit_count()
    )
    return (
        recording[: at + 4]
        + b"demo".ljust(size_bytes - 4, b"\0")
        + recording[at + size_bytes :]
    )


def main():
    folder = Path.cwd()
    recording = bytearray((folder / "perf.data").read_bytes())
    addresses, mappings = read_recording(recording)
    drop_unsampled_builtins(next(folder.glob("jit-*.dump")), addresses)
    with open(sys.argv[1]) as table:
        drop_unneeded_log_lines(
            next(folder.glob("isolate-*.log")), csv.DictReader(table, delimiter="\t")
        )
    offsets_by_binary = defaultdict(list)
    for _, path, start, size_bytes, file_offset in mappings:
        if path.parent == folder / "lib" or path == VDSO:
            for address in within(addresses, start, size_bytes):
                offsets_by_binary[path].append(address - start + file_offset)
    for binary, file_offsets in offsets_by_binary.items():
        build_id = (
            write_vdso()
            if binary == VDSO
            else write_sampled_symbols(binary, file_offsets)
        )
        for record_at, path, *_ in mappings:
            if path == binary:
                set_build_id(recording, record_at, build_id)
    (folder / "perf.data").write_bytes(without_host_name(recording))


if __name__ == "__main__":
    main()
