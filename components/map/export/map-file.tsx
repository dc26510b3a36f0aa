import { renderToStaticMarkup } from 'react-dom/server';
import { layoutEngine } from '@/components/map/layout-engine';
import { diagramOfMap } from '@/lib/export/diagram';
import { toDot } from '@/lib/export/dot';
import { toMermaid } from '@/lib/export/mermaid';
import { layOut, type Layout } from '@/lib/layout/layout';
import { structureOf } from '@/lib/layout/structure';
import type { MapView } from '@/lib/views/map/map-view';
import { MapPicture } from './map-picture';

export type Format = 'svg' | 'png' | 'mmd' | 'dot';

const PNG_SCALE = 2;
/** Browsers refuse to draw on a larger canvas. */
const MOST_PNG_SIDE = 16_000;

/** `shown` is the layout on screen. A map that is read as a list has none. */
export async function mapFile(map: MapView, format: Format, shown?: Layout): Promise<Blob> {
  if (format === 'dot') return new Blob([toDot(diagramOfMap(map))], { type: 'text/vnd.graphviz' });
  if (format === 'mmd') return new Blob([toMermaid(diagramOfMap(map))], { type: 'text/plain' });
  const layout = shown ?? (await layOut(layoutEngine(), structureOf(map)));
  const markup = renderToStaticMarkup(<MapPicture map={map} layout={layout} colourOf={currentColour} />);
  const svg = new Blob([markup], { type: 'image/svg+xml' });
  return format === 'svg' ? svg : rasterized(svg);
}

/** The theme's colour as a plain value, since few programs that open SVG know CSS variables. */
function currentColour(token: string): string {
  const probe = document.body.appendChild(document.createElement('span'));
  probe.style.color = `var(--color-${token})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

async function rasterized(svg: Blob): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const scale = Math.min(PNG_SCALE, MOST_PNG_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(Math.ceil(image.width * scale), Math.ceil(image.height * scale));
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: 'image/png' });
}
