import com.knight.v1.Board;
import com.knight.v1.BuildDuelBoardRequest;
import com.knight.v1.FindPathRequest;
import com.knight.v1.KnightServiceGrpc;
import com.knight.v1.KnightServiceGrpc.KnightServiceBlockingStub;
import com.knight.v1.Square;
import com.knight.v1.StreamLayersRequest;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.math.BigDecimal;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Calls a running knight service. */
public final class Client {
  private Client() {}

  /** Asks for a path, a duel board, a walk and a square that is not there. */
  public static void main(String[] arguments) {
    String address = arguments.length > 0 ? arguments[0] : "127.0.0.1:50051";
    ManagedChannel channel = ManagedChannelBuilder.forTarget(address).usePlaintext().build();
    try {
      run(KnightServiceGrpc.newBlockingStub(channel).withDeadlineAfter(30, TimeUnit.SECONDS));
    } finally {
      channel.shutdownNow();
    }
  }

  private static void run(KnightServiceBlockingStub stub) {
    var route = stub.findPath(route("D4", "G7"));
    // `path` and `path_count` collide in Java, so their getters end in their field numbers.
    var names = route.getPath3List().stream().map(Square::getName).collect(Collectors.joining(" "));
    System.out.println("path: " + names + " (" + route.getMoves() + " moves)");

    var small = Board.newBuilder().setSize(3).build();
    var duel = stub.buildDuelBoard(BuildDuelBoardRequest.newBuilder().setBoard(small).build());
    var grid = String.join("/", duel.getGridList());
    System.out.println("duel: " + grid + " (" + duel.getDuels() + " duels)");

    var walk = StreamLayersRequest.newBuilder().setBoard(small).setStart(square("A1")).setSteps(3);
    for (var layers = stub.streamLayers(walk.build()); layers.hasNext(); ) {
      var layer = layers.next();
      var survival = BigDecimal.valueOf(layer.getSurvival()).stripTrailingZeros();
      System.out.println("step " + layer.getStep() + ": survival " + survival);
    }

    try {
      stub.findPath(route("D4", "Z9"));
    } catch (StatusRuntimeException error) {
      if (error.getStatus().getCode() != Status.Code.INVALID_ARGUMENT) {
        throw error;
      }
      System.out.println("bad request: " + error.getStatus().getDescription());
    }
  }

  private static FindPathRequest route(String start, String target) {
    return FindPathRequest.newBuilder().setStart(square(start)).setTarget(square(target)).build();
  }

  private static Square square(String name) {
    return Square.newBuilder().setName(name).build();
  }
}
