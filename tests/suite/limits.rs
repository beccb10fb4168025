//! Small compressed files that hold more than a limit allows.

use interloci_tests::exports::gzip;
use interloci_tests::programs::interloci;
use interloci_tests::register::Register;
use interloci_tests::skipped;

/// A start, and then so many million copies of a piece. Gzip's members follow one another.
fn swollen(start: &str, piece: &str, millions: usize) -> Vec<u8> {
    [gzip(start.as_bytes()), gzip(piece.repeat(1_000_000).as_bytes()).repeat(millions)].concat()
}

#[test]
fn a_file_past_a_limit_is_refused_before_it_fills_the_memory() {
    if skipped("time") {
        return;
    }
    let folder = Register::new(false).folder();
    let vcf = "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT";
    let record = format!("{vcf}\ta\n1\t1\trs1\tA\tC\t.\t.\t.\tGT");
    let files = [
        ("big.vcf.gz", swollen(vcf, "\ta", 120)),
        ("big.vcf.gz", swollen(&record, "\t0", 120)),
        ("big.vcf.gz", swollen("##", "aa", 400)),
        ("big.csv.gz", swollen("id", ",a", 120)),
        ("big.traw.gz", swollen("CHR\tSNP\t(C)M\tPOS\tCOUNTED\tALT", "\ta", 120)),
        ("p --pheno big.gz", swollen("IID y\n", "a 1\n", 60)),
        ("p --covar big.gz", swollen("IID", " a", 120)),
        ("p --covar big.gz", swollen("IID y\na ", "aaaa", 300)),
        ("p --keep big.gz", swollen("", "a\n", 120)),
        ("p --extract big.gz", swollen("", "a\n", 120)),
        ("p --exclude big.gz", swollen("", "a ", 120)),
        ("p --pairs big.gz", swollen("", "a b\n", 60)),
        ("p --genes big.gz", swollen("", "1 1 2\n", 40)),
        ("p --genes big.gz", swollen("1\t1\t2", "\ta", 120)),
    ];
    for (arguments, content) in files {
        folder.write(arguments.rsplit(' ').next().unwrap(), content);
        for (memory, most) in [("", 1000.0), ("--memory 500", 500.0)] {
            let mut command = folder.command("time", "-q -o usage -f %M");
            let arguments = format!("scan {arguments} {memory}");
            let output =
                command.arg(interloci()).args(arguments.split_whitespace()).output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(1), "{arguments}: {message}");
            assert!(
                message.contains("limit") || message.contains("memory"),
                "{arguments}: {message}"
            );
            let megabytes = folder.read("usage").trim().parse::<f64>().unwrap() * 1.024e-3;
            assert!(megabytes < most, "{arguments}: {megabytes} MB");
        }
    }
}
