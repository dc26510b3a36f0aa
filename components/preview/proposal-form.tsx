'use client';
import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { AppLink } from '@/components/navigation/app-link';
import { useLocation } from '@/components/navigation/use-location';
import { BUTTON, MAIN_BUTTON } from '@/components/ui/button';
import { MOST_PREVIEW_BYTES } from '@/lib/api/body-limit';
import { fullName, isObjectId } from '@/lib/k8s/identity';

const TOO_LARGE = 'That is over 1 MiB. Use "driftmap preview -f" for it.';

export function ProposalForm({ onPreview }: { onPreview: (manifests: string) => void }): ReactNode {
  const location = useLocation();
  const [text, setText] = useState('');
  const [problem, setProblem] = useState<string>();
  const [version, setVersion] = useState(location.get('upgradeTo') ?? '');
  const submit = (manifests: string): void => {
    const fits = new Blob([JSON.stringify({ manifests })]).size <= MOST_PREVIEW_BYTES;
    setProblem(fits ? undefined : TOO_LARGE);
    if (!fits) return;
    if (version !== (location.get('upgradeTo') ?? '')) location.go(location.with({ upgradeTo: version || undefined }));
    onPreview(manifests);
  };
  const take = async (files: readonly File[]): Promise<void> => {
    if (files.reduce((sum, { size }) => sum + size, 0) > MOST_PREVIEW_BYTES) {
      setProblem(TOO_LARGE);
      return;
    }
    const manifests = (await Promise.all(files.map((file) => file.text()))).join('\n---\n');
    setText(manifests);
    submit(manifests);
  };
  const isDesired = location.get('desired') !== undefined;
  return (
    <form
      aria-label="The change"
      onSubmit={(event) => {
        event.preventDefault();
        submit(text);
      }}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        if (event.dataTransfer.files.length === 0) return;
        event.preventDefault();
        void take([...event.dataTransfer.files]);
      }}
      className="flex shrink-0 flex-col gap-2.5 bg-surface p-4 text-xs max-lg:border-b lg:w-96 lg:border-r"
    >
      {(['delete', 'drain'] as const).flatMap((verb) =>
        location.params.getAll(verb).map((id) => <Chip key={`${verb} ${id}`} verb={verb} id={id} />),
      )}
      <textarea
        aria-label="Manifests"
        value={text}
        spellCheck={false}
        autoComplete="off"
        wrap="off"
        placeholder="Paste YAML or JSON, or drop files here"
        onChange={({ currentTarget }) => setText(currentTarget.value)}
        onKeyDown={({ key, metaKey, ctrlKey }) => key === 'Enter' && (metaKey || ctrlKey) && submit(text)}
        className="min-h-40 grow resize-none rounded-lg border bg-canvas p-2.5 font-mono text-xs leading-5"
      />
      <p className="text-muted">
        Manifests that name no namespace go to <b className="font-medium text-ink">{location.namespace ?? 'default'}</b>
        . The text is masked, and never stored.
      </p>
      {problem !== undefined && (
        <p role="alert" className="text-degraded">
          {problem}
        </p>
      )}
      <label className="flex items-center gap-2">
        <input
          type="checkbox"
          checked={isDesired}
          onChange={() => location.go(location.with({ desired: isDesired ? undefined : 'true' }))}
        />
        Apply the working tree of <code className="font-mono">--desired</code>
      </label>
      <label className="flex items-center gap-2">
        Upgrade Kubernetes to
        <input
          value={version}
          placeholder="1.36"
          onChange={({ currentTarget }) => setVersion(currentTarget.value.trim())}
          className="h-7 w-16 rounded-md border bg-canvas px-2"
        />
      </label>
      <div className="flex gap-2">
        <button type="submit" title="Ctrl+Enter" className={MAIN_BUTTON}>
          Preview
        </button>
        <label className={`${BUTTON} cursor-pointer outline-accent focus-within:outline-2`}>
          Choose files
          <input
            type="file"
            multiple
            className="sr-only"
            onChange={({ currentTarget }) => void take([...(currentTarget.files ?? [])])}
          />
        </label>
      </div>
    </form>
  );
}

function Chip({ verb, id }: { verb: 'delete' | 'drain'; id: string }): ReactNode {
  const { pathname, params } = useLocation();
  const rest = new URLSearchParams(params);
  rest.delete(verb, id);
  return (
    <p className="flex items-center gap-2 rounded-lg bg-tint py-1.5 pr-2 pl-2.5 tone-degraded">
      <b className="font-semibold text-tone capitalize">{verb}</b>
      <span className="min-w-0 grow wrap-anywhere">{isObjectId(id) ? fullName(id) : id}</span>
      <AppLink
        href={`${pathname}?${String(rest)}`}
        aria-label={`Do not ${verb} it`}
        className="text-muted hover:text-ink"
      >
        <X size={14} aria-hidden />
      </AppLink>
    </p>
  );
}
