/** The risk of disease for each of two SNPs' nine genotypes, in Hardy–Weinberg equilibrium. */
export class Penetrances {
  /** Row by row, in copies of the minor alleles, whose frequency is `maf`. */
  constructor(
    readonly values: number[],
    readonly maf: number,
  ) {}

  get shares(): number[] {
    return [(1 - this.maf) ** 2, 2 * this.maf * (1 - this.maf), this.maf ** 2];
  }

  /** The risk of each genotype of one SNP, when the other is ignored. */
  marginals(snp: 0 | 1): number[] {
    return [0, 1, 2].map((own) =>
      this.#mean((other) => this.values[snp ? 3 * other + own : 3 * own + other]),
    );
  }

  get prevalence(): number {
    return this.#mean((genotype) => this.marginals(0)[genotype]);
  }

  /** Whether no genotype of this SNP changes the risk by as much as 1%. */
  isFlat(snp: 0 | 1): boolean {
    return this.marginals(snp).every(
      (risk) => Math.abs(risk - this.prevalence) <= 0.01 * this.prevalence,
    );
  }

  with(cell: number, risk: number): Penetrances {
    return new Penetrances(this.values.with(cell, risk), this.maf);
  }

  /**
   * Sets a cell, and lets the other eight make up for it, so that neither SNP's own effect changes. If
   * that would take a risk below 0, all of them rise by the same amount.
   */
  balanced(cell: number, risk: number): Penetrances {
    const contrast = (own: number, genotype: number) => {
      const share = this.shares[own] ?? 0;
      return genotype === own ? 1 : -share / (1 - share);
    };
    const change = risk - (this.values[cell] ?? 0);
    const moved = this.values.map((value, at) => {
      const weight =
        contrast(Math.floor(cell / 3), Math.floor(at / 3)) * contrast(cell % 3, at % 3);
      return { value: value + change * weight, slope: 1 - weight };
    });
    const rise = Math.max(
      0,
      ...moved.filter(({ slope }) => slope > 1e-9).map(({ value, slope }) => -value / slope),
    );
    const values = moved.map(({ value, slope }) =>
      Math.min(Math.max(Number((value + rise * slope).toFixed(6)), 0), 1),
    );
    return new Penetrances(values, this.maf);
  }

  #mean(of: (genotype: number) => number | undefined): number {
    return this.shares.reduce((sum, share, genotype) => sum + share * (of(genotype) ?? 0), 0);
  }
}
