# Leads a command's process group, and kills it when its own input ends. That is a pipe which only Driftbook
# holds, so it ends however Driftbook does. A line on it says that the command has ended by itself.
trap '' HUP INT QUIT TERM TSTP TTIN TTOU
PATH=/usr/bin:/bin:$PATH

# Each process with its parent and its group.
processes() {
  if [ -r /proc/self/stat ]; then
    cat /proc/[0-9]*/stat | awk '{ id = $1; sub(/.*\) /, ""); print id, $2, $3 }'
  else
    ps -A -o pid= -o ppid= -o pgid=
  fi
}

# Tools such as `timeout` and nextest put their children in groups of their own.
descendants_in_other_groups() {
  processes | awk -v own=$$ '
    { parent[$1] = $2; if ($3 == own) ours[$1] = 1 }
    END {
      do {
        found = 0
        for (id in parent) if (!(id in ours) && (parent[id] in ours)) { ours[id] = found = 1; print id }
      } while (found)
    }'
}

read -r _ || kill -s KILL $(descendants_in_other_groups)
kill -s KILL 0
