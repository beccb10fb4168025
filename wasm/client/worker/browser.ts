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
});
self.onmessage = ({ data }) => {
  receive(data as never);
};
