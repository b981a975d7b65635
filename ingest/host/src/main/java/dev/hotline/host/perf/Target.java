package dev.hotline.host.perf;

import dev.hotline.host.linux.Proc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What is sampled. */
public sealed interface Target {
    /** The processes that it has now. */
    Set<Long> pids();

    /** Those that may be attached to, which are neither this process nor its helpers. */
    default List<ProcessHandle> others() {
        ProcessHandle self = ProcessHandle.current();
        Set<ProcessHandle> helpers = self.children().collect(Collectors.toSet());
        return pids().stream()
                .flatMap(pid -> ProcessHandle.of(pid).stream())
                .filter(process -> !process.equals(self) && !helpers.contains(process))
                .toList();
    }

    /** With their threads and their descendants, present and future. */
    record Processes(List<Long> roots) implements Target {
        @Override
        public Set<Long> pids() {
            return roots.stream()
                    .flatMap(pid -> ProcessHandle.of(pid).stream())
                    .flatMap(process -> Stream.concat(Stream.of(process), process.descendants()))
                    .filter(process -> !process.equals(ProcessHandle.current()))
                    .map(ProcessHandle::pid)
                    .collect(Collectors.toSet());
        }
    }

    /** A process that is stopped before its exec, and is sampled from then on. */
    record Command(long pid) implements Target {
        @Override
        public Set<Long> pids() {
            return Set.of(pid);
        }
    }

    record Host() implements Target {
        @Override
        public Set<Long> pids() {
            return ProcessHandle.allProcesses().map(ProcessHandle::pid).collect(Collectors.toSet());
        }
    }

    /** With the cgroups below it. */
    record Cgroup(Path folder) implements Target {
        @Override
        public Set<Long> pids() {
            Set<Long> pids = new TreeSet<>();
            Deque<Path> folders = new ArrayDeque<>(List.of(folder));
            for (Path next = folders.poll(); next != null; next = folders.poll()) {
                try {
                    Files.readAllLines(next.resolve("cgroup.procs")).forEach(pid -> pids.add(Long.valueOf(pid)));
                } catch (IOException removed) {
                    continue;
                }
                Proc.list(next).stream().filter(Files::isDirectory).forEach(folders::add);
            }
            // A process of another pid namespace is listed as 0.
            pids.remove(0L);
            ProcessHandle self = ProcessHandle.current();
            if (pids.remove(self.pid())) self.children().forEach(child -> pids.remove(child.pid()));
            return pids;
        }
    }
}
