// The engine's messages name flags. The analyser has controls of its own for some of them.

const CONTROLS: [RegExp, string][] = [
  [/Name one with --pheno-name, or give a file with --pheno\b/, "Add a file of traits"],
  [/(Give (?:one|a trait)) with --pheno\b(?!-)/, "$1 in a file with the role Traits"],
  [/with --pheno-name/g, "under “Trait”"],
  [/with --covar-name/g, "under “Covariates”"],
  [/Only one of the two can be the study/, "$&: remove the other, or give it another role"],
  [/(its IDs match no sample.*)/, "$1. If this is no table of samples, give it another role"],
];
const OF_READING =
  /--(id-column|missing-phenotype|missing-genotype|genotype-codes|snp-columns|case|quantitative|covar-categorical|keep-failed)\b/;

export function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}

export function inPageWords(message: string): string {
  const text = CONTROLS.reduce((text, [flag, control]) => text.replace(flag, control), message);
  return OF_READING.test(text) ? `${text}. See “How the files are read”, below.` : text;
}
