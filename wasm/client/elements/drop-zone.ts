// Where the analyser's files are chosen or dropped.

import { html, nothing, type TemplateResult } from "lit";

export class DropZone {
  #isDraggedOver = false;
  #folder?: string;

  constructor(
    private readonly onChange: () => void,
    private readonly add: (files: File[]) => void,
  ) {}

  readonly #drag = (event: DragEvent) => {
    event.preventDefault();
    this.#isDraggedOver = event.type === "dragover";
    if (event.type === "drop") {
      const items = [...(event.dataTransfer?.items ?? [])];
      const isFolder = (item: DataTransferItem) => item.webkitGetAsEntry()?.isDirectory;
      this.#folder = items.find(isFolder)?.webkitGetAsEntry()?.name;
      this.add(items.flatMap((item) => (isFolder(item) ? [] : (item.getAsFile() ?? []))));
    }
    this.onChange();
  };

  readonly #choose = ({ target }: Event) => {
    const picker = target as HTMLInputElement;
    this.#folder = undefined;
    this.add([...(picker.files ?? [])]);
    // Otherwise choosing a file again, after it was mended, would not count as a change.
    picker.value = "";
  };

  /** Once there are files, it makes room for them. */
  render(hasFiles: boolean): TemplateResult {
    const hint = html`<span class="note"
      >PLINK, PLINK 2, VCF, BCF or a table, with any files of traits, covariates, lists or genes.
      They stay on this computer.</span
    >`;
    return html`<label
        class="drop ${this.#isDraggedOver ? "over" : ""} ${hasFiles ? "small" : ""}"
        @dragover=${this.#drag}
        @dragleave=${this.#drag}
        @drop=${this.#drag}
      >
        <input type="file" multiple @change=${this.#choose} />
        <b>${hasFiles ? "Choose more files" : "Choose your files"}, or drop them here</b>
        ${hasFiles ? nothing : hint}
      </label>
      ${this.#folder ? html`<p class="error">${this.#folder} is a folder. Open it, and choose the files in it.</p>` : nothing}`;
  }
}
