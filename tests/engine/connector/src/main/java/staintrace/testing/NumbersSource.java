package staintrace.testing;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.seatunnel.api.configuration.ReadonlyConfig;
import org.apache.seatunnel.api.configuration.util.OptionRule;
import org.apache.seatunnel.api.source.Boundedness;
import org.apache.seatunnel.api.source.Collector;
import org.apache.seatunnel.api.source.SeaTunnelSource;
import org.apache.seatunnel.api.source.SourceReader;
import org.apache.seatunnel.api.source.SourceSplit;
import org.apache.seatunnel.api.source.SourceSplitEnumerator;
import org.apache.seatunnel.api.table.catalog.CatalogTable;
import org.apache.seatunnel.api.table.catalog.PhysicalColumn;
import org.apache.seatunnel.api.table.catalog.TableIdentifier;
import org.apache.seatunnel.api.table.catalog.TableSchema;
import org.apache.seatunnel.api.table.connector.TableSource;
import org.apache.seatunnel.api.table.factory.TableSourceFactory;
import org.apache.seatunnel.api.table.factory.TableSourceFactoryContext;
import org.apache.seatunnel.api.table.type.BasicType;
import org.apache.seatunnel.api.table.type.SeaTunnelRow;

/**
 * Each lane emits {@code rows} numbered rows, dealt in turn to the comma-separated {@code tables},
 * as a change stream mixes them. It sleeps {@code pause_us} before each, and {@code delay_us}
 * before the first.
 *
 * <p>With {@code held_percent_of_heap}, it keeps its latest rows, as a driver does with a large
 * fetch.
 *
 * <p>With {@code stretches_file}, an {@link AgentSwitch} turns the tracing on and off.
 */
public final class NumbersSource
    implements SeaTunnelSource<SeaTunnelRow, SourceSplit, Serializable> {
  private static final long serialVersionUID = 1;
  private static final String NAME = "Numbers";
  private static final int ROWS_PER_POLL = 1000;
  private static final int HELD_ROW_BYTES = 4096;

  /** Several times what the queues hold, so that most of a stretch's rows are written within it. */
  private static final int ROWS_PER_STRETCH = 20 * ROWS_PER_POLL;

  private final long rows;
  private final long pauseMicros;
  private final long delayMicros;
  private final long heldPercentOfHeap;
  private final String[] tables;
  private final String stretchesFile;

  private NumbersSource(ReadonlyConfig config) {
    rows = Settings.number(config, "rows");
    pauseMicros = Settings.number(config, "pause_us");
    delayMicros = Settings.number(config, "delay_us");
    heldPercentOfHeap = Settings.number(config, "held_percent_of_heap");
    tables = Settings.text(config, "tables", "numbers").split(",");
    stretchesFile = Settings.text(config, "stretches_file", "");
  }

  @Override
  public String getPluginName() {
    return NAME;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.BOUNDED;
  }

  @Override
  public List<CatalogTable> getProducedCatalogTables() {
    TableSchema schema =
        TableSchema.builder()
            .column(PhysicalColumn.of("id", BasicType.LONG_TYPE, 0L, false, null, ""))
            .column(PhysicalColumn.of("note", BasicType.STRING_TYPE, 40L, true, null, ""))
            .build();
    List<CatalogTable> produced = new ArrayList<>();
    for (String table : tables) {
      TableIdentifier id = TableIdentifier.of(NAME, "shop", table);
      produced.add(
          CatalogTable.of(id, schema, Collections.emptyMap(), Collections.emptyList(), ""));
    }
    return produced;
  }

  @Override
  public SourceReader<SeaTunnelRow, SourceSplit> createReader(SourceReader.Context context) {
    return new Reader(context);
  }

  @Override
  public SourceSplitEnumerator<SourceSplit, Serializable> createEnumerator(
      SourceSplitEnumerator.Context<SourceSplit> context) {
    return new NoSplits();
  }

  @Override
  public SourceSplitEnumerator<SourceSplit, Serializable> restoreEnumerator(
      SourceSplitEnumerator.Context<SourceSplit> context, Serializable state) {
    return new NoSplits();
  }

  private final class Reader implements SourceReader<SeaTunnelRow, SourceSplit> {
    private final Context context;
    private final String[] tableIds;
    private final byte[][] held =
        new byte
            [(int) (Runtime.getRuntime().maxMemory() / 100 * heldPercentOfHeap / HELD_ROW_BYTES)][];
    private long emitted;
    private AgentSwitch agentSwitch;

    Reader(Context context) {
      this.context = context;
      tableIds =
          getProducedCatalogTables().stream()
              .map(table -> table.getTablePath().toString())
              .toArray(String[]::new);
    }

    @Override
    public void pollNext(Collector<SeaTunnelRow> output) throws ReflectiveOperationException {
      for (long end = Math.min(rows, emitted + ROWS_PER_POLL); emitted < end; emitted++) {
        Pause.micros(emitted == 0 ? delayMicros + pauseMicros : pauseMicros);
        if (held.length > 0) {
          held[(int) (emitted % held.length)] = new byte[HELD_ROW_BYTES];
        }
        SeaTunnelRow row = new SeaTunnelRow(new Object[] {emitted, "confidential"});
        row.setTableId(tableIds[(int) (emitted % tableIds.length)]);
        output.collect(row);
      }
      if (emitted == rows) {
        context.signalNoMoreElement();
      } else if (!stretchesFile.isEmpty() && emitted % ROWS_PER_STRETCH == 0) {
        switchTheAgent();
      }
    }

    private void switchTheAgent() throws ReflectiveOperationException {
      if (agentSwitch == null) {
        agentSwitch = new AgentSwitch();
      } else {
        agentSwitch.nextStretch();
      }
    }

    @Override
    public List<SourceSplit> snapshotState(long checkpointId) {
      return Collections.emptyList();
    }

    @Override
    public void open() {}

    @Override
    public void close() throws IOException {
      if (agentSwitch != null) {
        agentSwitch.writeTo(Paths.get(stretchesFile));
      }
    }

    @Override
    public void addSplits(List<SourceSplit> splits) {}

    @Override
    public void handleNoMoreSplits() {}

    @Override
    public void notifyCheckpointComplete(long checkpointId) {}
  }

  public static final class Factory implements TableSourceFactory {
    @Override
    public String factoryIdentifier() {
      return NAME;
    }

    @Override
    public OptionRule optionRule() {
      return OptionRule.builder().build();
    }

    @Override
    public Class<NumbersSource> getSourceClass() {
      return NumbersSource.class;
    }

    @Override
    @SuppressWarnings("unchecked") // The interface lets the caller choose the types.
    public <T, S extends SourceSplit, C extends Serializable> TableSource<T, S, C> createSource(
        TableSourceFactoryContext context) {
      return () -> (SeaTunnelSource<T, S, C>) new NumbersSource(context.getOptions());
    }
  }
}
