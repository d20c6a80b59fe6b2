// The package brings no types, and the published ones lack `xml` and `maxPrescanBytes`.
declare module 'html-encoding-sniffer' {
  interface Options {
    xml?: boolean;
    maxPrescanBytes?: number;
    transportLayerEncodingLabel?: string | undefined;
    defaultEncoding?: string;
  }
  export default function sniff(bytes: Uint8Array, options?: Options): string;
}
