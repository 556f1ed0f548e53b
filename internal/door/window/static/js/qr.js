// Draws a QR code from the element's text: rows of 0 and 1, with commas between them.

export class QRCode extends HTMLElement {
  connectedCallback() {
    const rows = (this.textContent ?? "").split(",");
    const canvas = Object.assign(document.createElement("canvas"), { width: rows.length, height: rows.length });
    const pen = canvas.getContext("2d");
    rows.forEach((row, y) => {
      for (let x = 0; x < row.length; x++) if (row[x] === "1") pen?.fillRect(x, y, 1, 1);
    });
    // A whole number of pixels for each square keeps them all the same size.
    canvas.style.width = `${6 * rows.length}px`;
    this.replaceChildren(canvas);
  }
}
