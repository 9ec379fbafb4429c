//! Profiles that only their own tools can read, and the command that makes a readable file of each.

/// How to convert one kind of file.
#[derive(Clone, Copy)]
pub struct Conversion {
    /// Completes "it is …".
    pub title: &'static str,
    /// `{}` stands for the file.
    command: &'static str,
    recognise: fn(&[u8]) -> bool,
}

const CONVERSIONS: &[Conversion] = &[
    Conversion {
        title: "a raw recording of perf",
        command: "perf script -i {} > profile.txt",
        recognise: |head| head.starts_with(b"PERFILE2") || head.starts_with(b"2ELIFREP"),
    },
    Conversion {
        title: "a .NET trace",
        command: "dotnet-trace convert {} --format Speedscope",
        recognise: |head| head.starts_with(b"Nettrace") && head.iter().take(12).any(|at| *at == 0),
    },
    Conversion {
        title: "a Go execution trace",
        command: "go tool trace -pprof=sched {} > profile.pb.gz",
        recognise: |head| {
            head.starts_with(b"go 1.") && head.windows(7).take(10).any(|word| word == b" trace\0")
        },
    },
    Conversion {
        title: "a heap profile in pprof's text form",
        command: "go tool pprof -proto PROGRAM {} > profile.pb.gz",
        recognise: |head| head.starts_with(b"heap profile: "),
    },
    Conversion {
        title: "a CPU profile of gperftools",
        command: "go tool pprof -proto PROGRAM {} > profile.pb.gz",
        recognise: |head| head.starts_with([0_u64, 3, 0].map(u64::to_le_bytes).as_flattened()),
    },
    Conversion {
        title: "a heap profile of jemalloc",
        command: "jeprof --collapsed PROGRAM {} > profile.folded",
        recognise: |head| head.starts_with(b"heap_v2/"),
    },
    Conversion {
        title: "a session of pyinstrument",
        command: "pyinstrument --load {} -r speedscope -o profile.json",
        recognise: |head| head.starts_with(b"{\"frame_records\":"),
    },
    Conversion {
        title: "a binary profile of Austin",
        command: "mojo2austin {} profile.folded",
        recognise: |head| matches!(head, [b'M', b'O', b'J', 1..=8, ..]),
    },
];

impl Conversion {
    /// For a file that starts with `head`.
    pub fn of(head: &[u8]) -> Option<Self> {
        CONVERSIONS.iter().find(|conversion| (conversion.recognise)(head)).copied()
    }

    /// `file` is quoted for a shell already.
    pub fn command(&self, file: &str) -> String {
        self.command.replace("{}", file)
    }
}
