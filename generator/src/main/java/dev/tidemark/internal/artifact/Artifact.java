package dev.tidemark.internal.artifact;

import static dev.tidemark.internal.value.Sequences.append;
import static dev.tidemark.internal.value.Sequences.optional;

import dev.tidemark.internal.delivery.plan.ConsumerPlan;
import dev.tidemark.internal.model.BoundConsumer;
import dev.tidemark.internal.model.Column;
import dev.tidemark.internal.model.Cron;
import dev.tidemark.internal.model.Dataset;
import dev.tidemark.internal.model.DatasetName;
import dev.tidemark.internal.model.Descriptor;
import dev.tidemark.internal.model.Name;
import dev.tidemark.internal.model.ObjectName;
import dev.tidemark.internal.model.Scheduling;
import dev.tidemark.internal.model.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * One generated file, and what it stands for. Writing, checking, testing and applying all take the
 * same list of these.
 */
public sealed interface Artifact {

  Kind kind();

  Name name();

  SqlFile file();

  /** The described tables whose rows this reads. */
  default List<Descriptor> sources() {
    return List.of();
  }

  /** The objects that must exist before this one is created. */
  default List<ObjectName> needs() {
    return sources().stream().map(Descriptor::name).toList();
  }

  default String path() {
    return file().path();
  }

  default String sql() {
    return file().sql();
  }

  /** Creates a dataset. */
  record DatasetDdl(Dataset dataset, SqlFile file) implements Artifact {
    @Override
    public Kind kind() {
      return Kind.DATASET;
    }

    @Override
    public DatasetName name() {
      return dataset.name();
    }
  }

  /** Creates an empty table. */
  record TableDdl(Table table, SqlFile file) implements Artifact {
    @Override
    public Kind kind() {
      return Kind.TABLE;
    }

    @Override
    public ObjectName name() {
      return table.name();
    }
  }

  /** Creates a consumer's watermark table with its one row. */
  record Watermark(ConsumerPlan plan, SqlFile file) implements Artifact {
    public BoundConsumer consumer() {
      return plan.consumer();
    }

    @Override
    public Kind kind() {
      return Kind.WATERMARK;
    }

    @Override
    public ObjectName name() {
      return consumer().watermark();
    }

    @Override
    public List<ObjectName> needs() {
      return append(
          consumer().sources().stream().map(Descriptor::name).toList(), consumer().target().name());
    }
  }

  /**
   * Creates a view.
   *
   * @param described its columns, as far as they are declared, for their descriptions
   * @param starOver the sources of which it shows whatever columns they have
   */
  record View(
      ObjectName name,
      List<Descriptor> sources,
      List<ObjectName> needs,
      String description,
      List<Column> described,
      List<Descriptor> starOver,
      SqlFile file)
      implements Artifact {
    @Override
    public Kind kind() {
      return Kind.VIEW;
    }
  }

  /** Creates a table function. */
  record TableFunction(
      ObjectName name, List<Descriptor> sources, List<ObjectName> needs, SqlFile file)
      implements Artifact {
    @Override
    public Kind kind() {
      return Kind.TABLE_FUNCTION;
    }
  }

  /** Creates the procedure that users call to run a consumer, or the one that does its work. */
  record Procedure(ConsumerPlan plan, ObjectName name, SqlFile file) implements Artifact {
    public BoundConsumer consumer() {
      return plan.consumer();
    }

    public boolean isCommit() {
      return name.equals(plan.commitProcedure());
    }

    @Override
    public Kind kind() {
      return Kind.PROCEDURE;
    }

    @Override
    public List<Descriptor> sources() {
      return consumer().sources();
    }

    @Override
    public List<ObjectName> needs() {
      List<ObjectName> needs =
          new ArrayList<>(
              consumer().sources().stream()
                  .flatMap(each -> each.tablesRead().stream())
                  .distinct()
                  .toList());
      needs.add(consumer().watermark());
      Stream.concat(consumer().results().stream(), plan.bookkeeping().stream())
          .forEach(table -> needs.add(table.name()));
      consumer().spec().userSql().forEach(sql -> needs.addAll(sql.lookups()));
      optional(consumer().upstream()).forEach(writer -> needs.add(writer.watermark()));
      if (!isCommit()) {
        needs.add(plan.commitProcedure());
      }
      return needs;
    }
  }

  /**
   * A scheduled query.
   *
   * @param query exactly what BigQuery runs, starting with the mark that it is known by
   */
  record Schedule(
      ObjectName name,
      Cron cron,
      Scheduling settings,
      String query,
      List<ObjectName> needs,
      SqlFile file)
      implements Artifact {
    @Override
    public Kind kind() {
      return Kind.SCHEDULE;
    }
  }

  /** Creates nothing: the user runs it. */
  record Script(ObjectName name, List<Descriptor> sources, SqlFile file) implements Artifact {
    @Override
    public Kind kind() {
      return Kind.SCRIPT;
    }
  }
}
