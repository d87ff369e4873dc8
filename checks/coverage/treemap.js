"use strict";

// A squarified treemap: rows are laid along the shorter side, and grow while that makes their boxes squarer.
// `items` are sorted by size, the largest first. The result has a box, with its item, for each.
function layOut(items, sizeOf, width, height) {
  const scale = (width * height) / items.reduce((sum, item) => sum + sizeOf(item), 0);
  const areas = items.map((item) => sizeOf(item) * scale);
  const boxes = [];
  let left = 0;
  let top = 0;
  for (let start = 0; start < items.length; ) {
    const isColumn = width - left >= height - top;
    const side = isColumn ? height - top : width - left;
    const worst = (area, last) => {
      const square = (area / side) ** 2;
      return Math.max(areas[start] / square, square / areas[last]);
    };
    let end = start + 1;
    let area = areas[start];
    while (end < items.length && worst(area + areas[end], end) <= worst(area, end - 1)) area += areas[end++];
    const thickness = area / side;
    for (let along = 0; start < end; start++) {
      const length = areas[start] / thickness;
      const box = isColumn
        ? { left, top: top + along, width: thickness, height: length }
        : { left: left + along, top, width: length, height: thickness };
      boxes.push({ item: items[start], ...box });
      along += length;
    }
    if (isColumn) left += thickness;
    else top += thickness;
  }
  return boxes;
}
