import { serve } from "./serve.js";

declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob | undefined): ArrayBuffer;
}

const receive = serve({
  cores: navigator.hardwareConcurrency,
  reply: (message, transfer) => {
    self.postMessage(message, { transfer });
  },
  read: (files: Map<string, File>, name, start, end) =>
    new FileReaderSync().readAsArrayBuffer(files.get(name)?.slice(start, end)),
  fetchPart(address) {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
    request.open("GET", address, false);
    request.send();
    if (request.status !== 200) throw new Error(`the server answered ${String(request.status)}`);
    return request.response as ArrayBuffer;
  },
});
self.onmessage = ({ data }) => {
  receive(data as never);
};
