package dev.javelin.bench;

import static dev.javelin.bench.Report.format;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An SVG chart of ratios as horizontal bars, with a line at 1. The last series stands out. */
final class Chart {
  private static final int LEFT = 200;
  private static final int TOP = 56;
  private static final int UNIT = 240;
  private static final int BAR = 11;

  /** Longer bars are cut, and their labels tell. */
  private static final double MAX_RATIO = 2;

  private final String title;
  private final List<String> series;
  private final StringBuilder bars = new StringBuilder();
  private int bottom = TOP;

  Chart(String title, List<String> series) {
    this.title = title;
    this.series = series;
  }

  /** One ratio for each series. */
  void add(String label, List<Double> ratios) {
    bars.append(text(LEFT - 8, bottom + BAR * ratios.size() / 2 + 4, "text-anchor='end'", label));
    for (int i = 0; i < ratios.size(); i++) {
      int width = (int) Math.round(UNIT * Math.min(MAX_RATIO, ratios.get(i)));
      bars.append(bar(LEFT, bottom, width, i));
      bars.append(
          text(
              LEFT + width + 4, bottom + BAR - 2, "font-size='10'", format("%.2f", ratios.get(i))));
      bottom += BAR;
    }
    bottom += 7;
  }

  void write(Path file) throws IOException {
    StringBuilder svg = new StringBuilder();
    svg.append(
        format(
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>%n",
            LEFT + (int) (UNIT * MAX_RATIO) + 50, bottom + 10));
    svg.append("<rect width='100%' height='100%' fill='white'/>\n");
    svg.append(text(10, 20, "font-size='14' font-weight='bold'", title));
    for (int i = 0; i < series.size(); i++) {
      svg.append(bar(LEFT + 90 * i, 35, BAR, i))
          .append(text(LEFT + 90 * i + 16, 44, "", series.get(i)));
    }
    svg.append(text(LEFT + UNIT, 44, "text-anchor='middle'", "Parquet"));
    svg.append(
        format(
            "<path d='M%d %dV%d' stroke='#999' stroke-dasharray='3'/>%n",
            LEFT + UNIT, TOP - 6, bottom));
    Files.createDirectories(file.toAbsolutePath().getParent());
    Files.writeString(file, svg.append(bars).append("</svg>\n"));
  }

  private String bar(int x, int y, int width, int index) {
    String fill = index == series.size() - 1 ? "#1f6feb" : "#b1b8c0";
    return format(
        "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>%n", x, y, width, BAR - 1, fill);
  }

  private static String text(int x, int y, String attributes, String content) {
    return format("<text x='%d' y='%d' %s>%s</text>%n", x, y, attributes, content);
  }
}
