//! Trait files in the layouts that people write.

use std::io::{self, Cursor};

use interloci::formats::Fileset;
use interloci::options::{InputOptions, TraitOptions};
use interloci::study::{Covariate, Phenotype, Status, Study, Trait};
use interloci::{Analysis, Request, formats};

const FAM: &str = "f1 a 0 0 0 -9\nf1 b 0 0 0 -9\nf2 c 0 0 0 -9\nf3 d 0 0 0 -9\n";

fn study(fam: &str, pheno: &[u8], options: &TraitOptions) -> Result<Study, String> {
    let open = |name: &str| -> io::Result<Cursor<Vec<u8>>> {
        Ok(Cursor::new(match name {
            "s.bed" => vec![0x6c, 0x1b, 1, 0b1110_0010],
            "s.bim" => "1 rs1 0 1 A C\n".into(),
            "s.fam" => fam.into(),
            "traits" => pheno.to_vec(),
            _ => return Err(io::ErrorKind::NotFound.into()),
        }))
    };
    let options = InputOptions { traits: options.clone(), ..InputOptions::default() };
    let read = || {
        let study = formats::read(&Fileset::find(&["s"], &open)?, &options, &open)?;
        Analysis::new(Request::Scan(Default::default()), study.clone()).and(Ok(study))
    };
    read().map_err(|error| error.to_string())
}

/// Each sample's status as a letter: `0`, `1`, or `?` if it is missing.
fn read_with_fam(fam: &str, pheno: &[u8], name: Option<&str>) -> Result<String, String> {
    let options = TraitOptions {
        pheno: Some("traits".into()),
        pheno_name: name.map(str::to_owned),
        ..TraitOptions::default()
    };
    let study = study(fam, pheno, &options)?;
    let letter = |sample| match study.cohort().status(sample) {
        Some(Status::Control) => '0',
        Some(Status::Case) => '1',
        None => '?',
    };
    Ok((0..4).map(letter).collect())
}

fn read(pheno: &str, name: Option<&str>) -> Result<String, String> {
    read_with_fam(FAM, pheno.as_bytes(), name)
}

#[test]
fn usual_layouts_and_codings_give_the_same_trait() {
    let files = [
        "f1 a 2\nf1 b 1\nf2 c -9\nf3 d 2\n",
        "f1 a 2\nf1 b 1\nf2 c 0\nf3 d 2\n",
        "FID\tIID\ty\nf3\td\t1\nf1\tb\t0\nf1\ta\t1\nf2\tc\tNA\n",
        "#FID IID y\nf9 other 1\nf1 a 2.0\nf1 b 1.0\nf3 d 2.0\n",
        "#IID\ty\na\tCase\nb\tCONTROL\nc\t\nd\tcase\n",
        "a 2\nb 1\nd 2\n",
        "sample,affected\na,TRUE\nb,FALSE\nc,\nd,TRUE\n",
        "family person y\nf1 a 2\nf1 b 1\nf3 d 2\n",
        "\u{feff}Asthma study, 2024;;\r\n;;\r\n\"FID\";\"IID\";\"y\"\r\n\"f1\";\"a\";2\r\nf1;b;1\r\nf3; d ;2\r\n;;\r\n",
        "FID IID y\nf1\ta\t2\nf1\tb\t1\nf3\td\t2\n",
        "y,IID\n2,a\n1,b\n2,d\n2,d\n",
        "FID IID y\nf1 a\t2\nf1 b\t1\nf2 c\nf3 d\t2\n",
    ];
    for file in files {
        assert_eq!(read(file, None).as_deref(), Ok("10?1"), "{file}");
    }
    let excel: Vec<u8> =
        format!("\u{feff}{}", files[2]).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_with_fam(FAM, &excel, None).as_deref(), Ok("10?1"));
}

#[test]
fn a_column_is_chosen_by_its_name() {
    let named = "FID,IID,note,Asthma,bmi\nf1,a,\"late,\nmild\",2,21.5\nf1,b,,1,30\nf3,d,x,2\n";
    assert_eq!(read(named, Some("Asthma")).as_deref(), Ok("10?1"));
    assert_eq!(read(named, Some("asthma")).as_deref(), Ok("10?1"));
    assert_eq!(read("f1 a 1 2\nf1 b 2 1\nf3 d 1 2\n", Some("PHENO2")).as_deref(), Ok("10?1"));
}

#[test]
fn numeric_ids_are_not_taken_for_traits() {
    let fam = "1 1 0 0 0 0\n2 2 0 0 0 0\n3 3 0 0 0 0\n4 4 0 0 0 0\n";
    for file in ["1 1 2\n2 2 1\n4 4 2\n", "1 2\n2 1\n4 2\n", "id y\n1 1\n2 0\n4 1\n"] {
        assert_eq!(read_with_fam(fam, file.as_bytes(), None).as_deref(), Ok("10?1"), "{file}");
    }
}

#[test]
fn what_is_ambiguous_or_wrong_is_named() {
    let faults = [
        ("FID IID x y\nf1 a 1 2\nf1 b 2 1\n", None, "choose one with --pheno-name: \"x\", \"y\""),
        ("FID IID x y\nf1 a 1 2\nf1 b 2 1\n", Some("z"), "no column is named \"z\""),
        ("FID IID x x\nf1 a 1 2\nf1 b 2 1\n", Some("x"), "several columns"),
        ("FID IID x y\nf1 a 1 2\nf1 b 2\n", Some("x"), "line 3: this line has 3 columns"),
        (
            "FID IID x\nf1 a 1\nf1 b 2\nf1 a 2\n",
            None,
            "line 4: sample \"a\" has another value on line 2",
        ),
        ("FID IID x\nf1 a 1\nf1 b 1,245\n", None, "line 3: the comma in \"1,245\""),
        ("FID IID x\nf1 a 1\nf1 b case\n", None, "mixes numbers with words"),
        (
            "FID IID x\nf7 a 1\nf7 b 2\n",
            None,
            "starts \"f7 a\", and the study has the FID and IID \"f1 a\"",
        ),
        ("IID,x,note\na,1,\nb,2,\"late\nd,2,\n", Some("x"), "line 3: a quotation mark"),
        ("IID x\na case\nb sick\n", None, "line 3: the trait value \"sick\""),
        ("IID x\na 1.5\nb 1.5\n", None, "a trait that varies"),
        (
            "IID x\na 1\nb 2\nc 99\n",
            None,
            "line 4: 99 in the column \"x\" may be a code for a missing value",
        ),
        (
            "IID x\na 1\nb 2\nc 9\n",
            None,
            "line 4: the trait looks like case/control, but for the value \"9\"",
        ),
        ("", None, "empty"),
    ];
    for (file, name, cause) in faults {
        let message = read(file, name).unwrap_err();
        assert!(message.contains("traits") && message.contains(cause), "{message}");
    }
    let twins = FAM.replace("f2 c", "f2 a");
    assert!(
        read_with_fam(&twins, b"IID y\na 1\nb 2\n", None)
            .unwrap_err()
            .contains("more than one sample")
    );
    let accented = FAM.replace("f2 c", "f2 \u{e9}");
    assert!(
        read_with_fam(&accented, b"IID y\na 1\nb 2\n\xe9 2\n", None).unwrap_err().contains("UTF-8")
    );
}

fn phenotype(sheet: &str, change: impl Fn(&mut TraitOptions)) -> Result<Phenotype, String> {
    let mut options = TraitOptions {
        pheno: Some("traits".into()),
        covar: vec!["traits".into()],
        pheno_name: Some("y".into()),
        ..TraitOptions::default()
    };
    change(&mut options);
    Ok(study(FAM, sheet.as_bytes(), &options)?.phenotype().clone())
}

#[test]
fn measurements_and_covariates_are_read_as_a_spreadsheet_writes_them() {
    let sheet = "IID;y;sex;age;site;batch\na;1,5;1;40;Oslo;3\nb;-2,25;2;-9;oslo;1\nc;NA;1;50,5;Lyon;2\nd;1e3;2;60;Lyon;3\n";
    let read =
        phenotype(sheet, |options| options.covar_categorical = vec!["batch".into()]).unwrap();
    assert_eq!(read.values, Trait::Quantitative(vec![Some(1.5), Some(-2.25), None, Some(1000.0)]));
    let levels = |levels: [u32; 4]| Covariate::Categorical(levels.map(Some).to_vec());
    let expected = [
        ("sex", levels([0, 1, 0, 1])),
        ("age", Covariate::Numeric(vec![Some(40.0), None, Some(50.5), Some(60.0)])),
        ("site", levels([1, 1, 0, 0])),
        ("batch", levels([2, 0, 1, 2])),
    ];
    assert_eq!(read.covariates, expected.map(|(name, covariate)| (name.to_owned(), covariate)));

    let counts =
        phenotype("IID,y,x\na,0,1\nb,1,1\nc,2,2\n", |options| options.quantitative = true).unwrap();
    assert_eq!(counts.values, Trait::Quantitative(vec![Some(0.0), Some(1.0), Some(2.0), None]));

    let message = phenotype(&sheet.replace("60", "60 y"), |_| ()).unwrap_err();
    assert!(
        message.contains("line 5: the covariate \"age\" mixes numbers with words"),
        "{message}"
    );
    assert!(
        phenotype(sheet, |options| options.covar_name = vec!["bmi".into()])
            .unwrap_err()
            .contains("no column is named \"bmi\"")
    );
}
