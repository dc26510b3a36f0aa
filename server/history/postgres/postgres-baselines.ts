import { BaselineDatabase } from '@/server/history/database/baseline-database';
import type { Access, Queries } from '@/server/history/database/database';
import { lockBaselines, type Session } from './session';

export class PostgresBaselines extends BaselineDatabase {
  constructor(private readonly session: Session) {
    super();
  }

  override async part(name: string, position: number): ReturnType<BaselineDatabase['part']> {
    if (position === 0 && (await this.exists())) await this.mask();
    return super.part(name, position);
  }

  override async save(...args: Parameters<BaselineDatabase['save']>): Promise<boolean> {
    await this.mask();
    return super.save(...args);
  }

  /** Masks the baselines with this process's rules, since another process may have saved one with different rules. */
  private async mask(): Promise<void> {
    await this.session.mask(await this.session.migrated(), 'baselines');
  }

  protected async exists(): Promise<boolean> {
    return (await this.session.existing()) !== undefined;
  }

  protected async use<T>(access: Access, work: (db: Queries) => Promise<T>): Promise<T> {
    const db = await this.session.migrated();
    return db.transaction(access, async () => {
      if (access === 'write') await lockBaselines(db);
      return work(db);
    });
  }
}
