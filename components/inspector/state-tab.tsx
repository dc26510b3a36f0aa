'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { ChainSection } from '@/components/controllers/chain-of-control';
import { SpecBesideStatus } from '@/components/fields/spec-beside-status';
import { Section } from '@/components/ui/panel';
import { StateGlyph } from '@/components/ui/state-glyph';
import { Field } from '@/lib/k8s/field';
import { parseId } from '@/lib/k8s/identity';
import { NODE } from '@/lib/k8s/kind-keys';
import { configMap, secret } from '@/lib/kinds/configuration/config-map-and-secret';
import type { DetailSection } from '@/lib/kinds/definition';
import type { ObjectDetail } from '@/lib/views/object-detail';
import { AboutKind } from './about-kind';
import { Answer } from './answer';
import { Conditions } from './conditions';
import { hasPods } from './pods';
import { Relations } from './relations-tab';
import { UsageSection } from './usage';

const CHIPS = 'flex flex-wrap gap-1 font-mono text-2xs';
const CHIP = 'rounded bg-sunken px-1.5 py-0.5 wrap-anywhere';

export function StateTab({ detail }: { detail: ObjectDetail }): ReactNode {
  const object = new Field(detail.object);
  const labels = Object.entries(object.get('metadata', 'labels').stringMap);
  const { kindKey } = parseId(detail.node.id);
  const keys = [configMap, secret].find(({ key }) => key === kindKey)?.facts?.(object).keys ?? [];
  return (
    <div className="divide-y">
      <Answer detail={detail} />
      <SpecBesideStatus comparisons={detail.comparisons} />
      {detail.chain && <ChainSection chain={detail.chain} />}
      {(hasPods(detail) || kindKey === NODE) && <UsageSection node={detail.node} />}
      {detail.sections
        .filter(({ folded }) => !folded)
        .map((section) => (
          <Section key={section.title} title={section.title}>
            <Rows rows={section.rows} />
          </Section>
        ))}
      <Conditions object={object} />
      {detail.sections
        .filter(({ folded }) => folded)
        .map(({ title, rows }) => (
          <details key={title} className="px-4 py-2.5">
            <summary className="text-xs font-semibold text-muted hover:text-ink">{title}</summary>
            <div className="mt-1.5">
              <Rows rows={rows} />
            </div>
          </details>
        ))}
      {keys.length > 0 && (
        <Section title="Keys">
          <ul className={CHIPS}>
            {keys.map((key) => (
              <li key={key} className={CHIP}>
                {key}
              </li>
            ))}
          </ul>
        </Section>
      )}
      {labels.length > 0 && (
        <Section title="Labels">
          <ul className={CHIPS}>
            {labels.map(([key, value]) => (
              <li key={key} className={CHIP}>
                <span className="text-muted">{key}=</span>
                {value}
              </li>
            ))}
          </ul>
        </Section>
      )}
      {/* For an object that is absent or has no status, the most useful fact is what refers to it. */}
      {(detail.node.presence !== 'present' || detail.node.state === 'static') && detail.relations.length > 0 && (
        <Relations detail={detail} />
      )}
      <AboutKind detail={detail} />
    </div>
  );
}

function Rows({ rows }: Pick<DetailSection, 'rows'>): ReactNode {
  return (
    <dl className="grid grid-cols-[minmax(0,2fr)_minmax(0,3fr)] gap-x-3 gap-y-1 text-xs leading-5">
      {rows.map(({ label, value, state }, index) => (
        <div key={index} className="contents">
          <dt className="text-muted wrap-anywhere">{label}</dt>
          <dd className={clsx('flex items-baseline gap-1.5 wrap-anywhere', state === 'degraded' && 'text-degraded')}>
            {state && state !== 'static' && <StateGlyph state={state} size={10} />}
            {/* An image's name breaks at a slash, not inside its tag. */}
            <span>{value.split(/(?<=\/)/).flatMap((part, place) => [<wbr key={place} />, part])}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}
