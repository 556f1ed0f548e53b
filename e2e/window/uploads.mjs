// Files for the tests.
import { crc32, deflateSync } from "node:zlib";
import { post } from "./fixtures.mjs";

/** A picture of grey stripes. */
export function png(width, height) {
  const number = (n) => Buffer.from([n >>> 24, n >>> 16, n >>> 8, n]);
  const chunk = (type, ...data) => {
    const body = Buffer.concat([Buffer.from(type), ...data]);
    return Buffer.concat([number(body.length - 4), body, number(crc32(body))]);
  };
  const rows = Array.from({ length: height }, (_, y) => Buffer.alloc(width + 1, y & 64 ? 120 : 200).fill(0, 0, 1));
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", number(width), number(height), Buffer.from([8, 0, 0, 0, 0])),
    chunk("IDAT", deflateSync(Buffer.concat(rows))),
    chunk("IEND"),
  ]);
}

/** Posts in #shop with files, given as contents by name. */
export async function postFiles(board, who, body, contents, more) {
  const files = [];
  for (const [name, content] of Object.entries(contents)) {
    const headers = { authorization: `Bearer ${who.token}` };
    const url = `${board.url}/v1/files?name=${encodeURIComponent(name)}`;
    files.push((await (await fetch(url, { method: "POST", headers, body: content })).json()).file.id);
  }
  return post(who, "shop", body, { files, ...more });
}
