package workload;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.Workbook;
import org.apache.poi.ss.usermodel.WorkbookFactory;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;

/** Writes a spreadsheet, reads it back and evaluates its formula. */
public class Main {
    public static void main(String[] args) throws Exception {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (Workbook book = new XSSFWorkbook()) {
            book.createSheet().createRow(0).createCell(0).setCellFormula("CONCATENATE(\"workload\", \" done\")");
            book.write(file);
        }
        try (Workbook book = WorkbookFactory.create(new ByteArrayInputStream(file.toByteArray()))) {
            Cell cell = book.getSheetAt(0).getRow(0).getCell(0);
            System.out.println(book.getCreationHelper().createFormulaEvaluator().evaluate(cell).getStringValue());
        }
    }
}
